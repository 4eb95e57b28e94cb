// Starts the page.

import { Core } from "./core.js";
import { addressOf } from "./dom.js";
import { watchArrivals } from "./open/arrivals.js";
import { watchExports } from "./share/exports.js";
import { watchLinks } from "./share/link.js";
import { watchCanvas } from "./view/canvas.js";
import { watchControls } from "./view/controls.js";
import { look, recordCamera } from "./view/page.js";
import { watchPointer } from "./view/pointer.js";

Core.warmUp();
watchCanvas({ onStale: look, onMove: recordCamera });
watchPointer();
watchControls();
watchExports();
watchLinks();
watchArrivals();
// Only secure origins have service workers. The page works without one, though not offline.
if (!addressOf("dump")) navigator.serviceWorker?.register("offline.js").catch(() => {});
