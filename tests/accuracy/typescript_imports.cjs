// For compare_imports.py: reads a JSON list of paths, and prints each import that the TypeScript
// compiler finds in them as [path, line, specifier, the file that it resolves to or null].
const fs = require("node:fs");
const path = require("node:path");

const [compiler, root] = process.argv.slice(2);
const ts = require(compiler);
const configs = new Map();

function optionsFor(file) {
  const config = ts.findConfigFile(path.dirname(file), ts.sys.fileExists);
  if (!configs.has(config)) {
    const host = { ...ts.sys, readDirectory: () => [], onUnRecoverableConfigFileDiagnostic() {} };
    const parsed = config && ts.getParsedCommandLineOfConfigFile(config, {}, host);
    configs.set(config, { moduleResolution: ts.ModuleResolutionKind.Bundler, ...parsed?.options });
  }
  return configs.get(config);
}

function specifierOf(node) {
  if (ts.isImportDeclaration(node) || ts.isExportDeclaration(node)) return node.moduleSpecifier;
  if (ts.isExternalModuleReference(node)) return node.expression;
  if (ts.isImportTypeNode(node)) return node.argument.literal;
  if (ts.isImportCall(node) || ts.isRequireCall(node, true)) return node.arguments[0];
}

const rows = [];
for (const name of JSON.parse(fs.readFileSync(0, "utf8"))) {
  const file = path.join(root, name);
  const source = ts.createSourceFile(file, ts.sys.readFile(file), ts.ScriptTarget.Latest, true);
  const visit = (node) => {
    const specifier = specifierOf(node);
    if (specifier && ts.isStringLiteralLike(specifier)) {
      const line = source.getLineAndCharacterOfPosition(node.getStart()).line + 1;
      const { resolvedModule } = ts.resolveModuleName(specifier.text, file, optionsFor(file), ts.sys);
      const target = resolvedModule && path.relative(root, resolvedModule.resolvedFileName);
      const inside = target && !/^\.\.|node_modules/.test(target);
      rows.push([name, line, specifier.text, inside ? target : null]);
    }
    ts.forEachChild(node, visit);
  };
  visit(source);
}
console.log(JSON.stringify(rows));
