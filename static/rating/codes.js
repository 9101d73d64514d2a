import { byId, create } from "./dom.js";

/** Keeps the codes earned so far one press away, on every screen. */
export function offerCodes(codes) {
  const lines = codes.map((code) => create("p", { className: "code", textContent: code }));
  byId("codes").replaceChildren(...lines);
  byId("show-codes").hidden = !codes.length;
  byId("show-codes").onclick = () => byId("codes-dialog").showModal();
  byId("codes-close").onclick = () => byId("codes-dialog").close();
}
