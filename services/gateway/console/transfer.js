import { group } from "./dom.js";
import { heading } from "./widgets.js";

export const transferScreen = () => group(heading("Transfer", false));
