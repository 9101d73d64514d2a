import { byId } from "./dom.js";
import { runPage } from "./flow.js";
import { localTransport } from "./local.js";
import { offerToResume } from "./resume.js";
import { serverTransport } from "./server.js";

const page = JSON.parse(byId("page-data").textContent);

if (page.mode === "live") {
  // A page that Back restores from the browser's memory may be far behind the server.
  window.addEventListener("pageshow", (event) => event.persisted && location.reload());
  runPage(page, serverTransport(page), (state) => offerToResume(page, state));
} else {
  const stage = page.mode === "trial" ? "tried" : "previewed";
  runPage(page, localTransport(page.state.hit, () => ({ stage })));
}
