import { group } from "./dom.js";
import { heading } from "./widgets.js";

export const pickScreen = () => group(heading("Pick list", false));
