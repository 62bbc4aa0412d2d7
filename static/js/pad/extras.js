// The parts of the pad that are loaded after its first screen.
export { outlook } from "../count/outlook.js";
export { boxScreen } from "./boxes.js";
export { askSize, finish } from "./corrections.js";
export { askForHelp } from "./incident.js";
export { openMenu, openStatus } from "./menu.js";
export { practiceForecast } from "./practice.js";
export { askIfBallotsWereReal, askIfReportsWereReal } from "./rehearsal.js";
export { runsPanel } from "./runs.js";
export { saveFile } from "./saved-file.js";
export { openSheet } from "./sheet.js";
