// Starts report.html, whose panels have one state.
import { openPrepared, showState } from "./prepared.js";

const prepared = await openPrepared();
showState(prepared, prepared.states[0]);
