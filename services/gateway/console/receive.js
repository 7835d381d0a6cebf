import { group } from "./dom.js";
import { heading } from "./widgets.js";

export const receiveScreen = () => group(heading("Receive", false));
