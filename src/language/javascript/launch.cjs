// Runs the file in the argument, which `check.cjs` has written, as `node solution.js` would run its source. Node cannot
// do that itself, because the file is in memory and has no real path.
//
// This text is given on the command line, where a name outside a block would be a global that the program could see.
{
  const Module = require("node:module");
  const checked = require("node:fs").readFileSync(process.argv[1], "utf8");
  const source = checked.slice(1);
  const fileName = "/solution.js";
  process.argv[1] = fileName;

  if (checked.startsWith("m")) {
    // The comment gives the module a name in traces, in the place of its whole text.
    const named = `${source}\n//# sourceURL=${fileName}`;
    import(`data:text/javascript;base64,${Buffer.from(named).toString("base64")}`);
  } else {
    const main = new Module(".");
    main.filename = fileName;
    process.mainModule = main;
    // @ts-expect-error: Node has no public way to run a text as its main module.
    main._compile(source, fileName);
  }
}
