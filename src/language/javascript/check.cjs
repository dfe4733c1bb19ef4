// Checks the syntax of the source file in the first argument. The file in the second gets one character, `s` for a
// script or `m` for a module, and then the source.

const fs = require("node:fs");
const vm = require("node:vm");

const [sourceFile, outputFile] = process.argv.slice(1);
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

const scriptNames = ["exports", "require", "module", "__filename", "__dirname"];
const asScript = errorOf(() => vm.compileFunction(source, scriptNames, { filename: sourceFile }));
const asModule = asScript && errorOf(() => new vm.SourceTextModule(source, { identifier: sourceFile }));
if (asScript && asModule) {
  const isMeantAsModule = /^(import|export)\s/m.test(source);
  console.error((isMeantAsModule ? asModule : asScript).stack?.split("\n    at ")[0]);
  process.exit(1);
}
fs.writeFileSync(outputFile, (asScript ? "m" : "s") + source);
