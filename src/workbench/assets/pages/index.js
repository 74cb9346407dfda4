// The pages, in the order of the sidebar.

import { auditPage } from "./audit.js";
import { consolePage } from "./console.js";
import { exceptionsPage } from "./exceptions/page.js";
import { historyPage } from "./history.js";
import { loadPage } from "./load.js";
import { ontologyPage } from "./ontology/page.js";
import { rulesPage } from "./rules/page.js";
import { solvePage } from "./solve/page.js";
import { spreadsheetsPage } from "./spreadsheets/page.js";
import { teachPage } from "./teach/page.js";

/** @import { Base } from "../lib/base.js" */
/** @import { Child } from "../lib/dom.js" */
/** @typedef {(query: URLSearchParams, base: Base) => Child | Promise<Child>} Page */

/** @type {{section: string, id: string, title: string, draw: Page, onlyChanges?: boolean}[]} */
export const PAGES = [
  { section: "Teach", id: "solve", title: "Solve", draw: solvePage },
  { section: "Teach", id: "teach", title: "Teach a step", draw: teachPage, onlyChanges: true },
  { section: "Teach", id: "exceptions", title: "Exceptions", draw: exceptionsPage },
  { section: "Teach", id: "spreadsheets", title: "Spreadsheets", draw: spreadsheetsPage },
  { section: "Review", id: "rules", title: "Rules", draw: rulesPage },
  { section: "Review", id: "ontology", title: "Ontology", draw: ontologyPage },
  { section: "Review", id: "audit", title: "Audit", draw: auditPage },
  { section: "Review", id: "history", title: "History", draw: historyPage },
  { section: "Tools", id: "load", title: "Load", draw: loadPage },
  { section: "Tools", id: "console", title: "Console", draw: consolePage },
];
