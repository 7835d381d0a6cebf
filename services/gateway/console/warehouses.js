import { group } from "./dom.js";
import { heading } from "./widgets.js";

export const warehousesScreen = () => group(heading("Warehouses", false));
