// Starts the report, and any page of the site that has only panels and controls.
import { openStates } from "./states.js";

(await openStates()).followAddress();
