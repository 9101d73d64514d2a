/** The server is told only each file's name, so a chosen folder's paths go in a field beside it. */
export function listPaths(input) {
  input.form.addEventListener("submit", () => {
    const paths = Array.from(input.files, (file) => file.webkitRelativePath || file.name);
    input.form.elements.paths.value = paths.join("\n");
  });
}
