// Where long captions need a template's room, its styles and script come compressed.

const packed = atob(document.getElementById("packed").textContent);
const bytes = new Blob([Uint8Array.from(packed, (character) => character.charCodeAt(0))]);
const unpacked = bytes.stream().pipeThrough(new DecompressionStream("deflate"));
const [styles, script] = await new Response(unpacked).json();
document.body.append(
  Object.assign(document.createElement("style"), { textContent: styles }),
  Object.assign(document.createElement("script"), { textContent: script, type: "module" }),
);
