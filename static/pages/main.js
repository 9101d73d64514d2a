import { showBusy, offerCopy } from "./buttons.js";
import { followForm } from "./estimate.js";
import { listPaths } from "./folders.js";
import { keepFresh } from "./refresh.js";

showBusy();
offerCopy();
keepFresh();
document.querySelectorAll("[webkitdirectory]").forEach(listPaths);
document.querySelectorAll("[data-estimate]").forEach(followForm);
