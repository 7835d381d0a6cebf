import { group } from "./dom.js";
import { heading } from "./widgets.js";

export const attentionScreen = () => group(heading("Low or short", false));
