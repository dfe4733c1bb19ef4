// Checks the syntax of the source file in the first argument, and writes a script that runs it to the file in the
// second. The third is the name under which that script will be run.

const fs = require("node:fs");
const vm = require("node:vm");

const [sourceFile, outputFile, programFile] = process.argv.slice(1);
const source = fs.readFileSync(sourceFile, "utf8").replace(/^#!/, "//");

/**
 * The error that `parse` throws, or null.
 * @param {() => unknown} parse
 * @returns {Error | null}
 */
function errorOf(parse) {
  try {
    parse();
    return null;
  } catch (error) {
    return /** @type {Error} */ (error);
  }
}

/**
 * Node tells a module by its file's extension, and the program's file has none. So a script imports the module's text.
 * @returns {string}
 */
function importingScript() {
  // Programs use their own address to make a `require`, or to see whether they are the main module.
  const located = source
    .replaceAll("import.meta.url", JSON.stringify(`file://${programFile}`))
    .replaceAll("import.meta.filename", JSON.stringify(programFile));
  // The comment gives the module a name in traces, in the place of its whole text.
  const named = `${located}\n//# sourceURL=${sourceFile}`;
  return `import("data:text/javascript;base64,${Buffer.from(named).toString("base64")}");`;
}

const scriptNames = ["exports", "require", "module", "__filename", "__dirname"];
const asScript = errorOf(() => vm.compileFunction(source, scriptNames, { filename: sourceFile }));
const asModule = asScript && errorOf(() => new vm.SourceTextModule(source, { identifier: sourceFile }));
if (asScript && asModule) {
  const isMeantAsModule = /^(import|export)\s/m.test(source);
  console.error((isMeantAsModule ? asModule : asScript).stack?.split("\n    at ")[0]);
  process.exit(1);
}
fs.writeFileSync(outputFile, asScript ? importingScript() : source);
