// Bundles the front end and writes it as a C++ file: node bundle.js PACKAGES_FOLDER OUTPUT.cpp

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, extname, join, resolve } from "node:path";

const [packages = "", output = ""] = process.argv.slice(2).map((path) => resolve(path));
const sources = join(import.meta.dirname, "src");
/** @type {(name: "esbuild") => typeof import("esbuild")} */
const load = createRequire(join(packages, "package.json"));

/** @type {Record<string, string>} */
const types = {
  ".css": "text/css; charset=utf-8",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".svg": "image/svg+xml",
  ".txt": "text/plain; charset=utf-8",
  ".woff2": "font/woff2",
};

const { outputFiles, metafile } = await load("esbuild").build({
  entryPoints: ["main.tsx", "style.css", "icon.svg"].map((name) => join(sources, name)),
  outdir: join(packages, "assets"),
  publicPath: "/assets",
  entryNames: "[name]-[hash]",
  loader: { ".woff2": "file", ".svg": "copy" },
  // An alias is looked up from the working folder, so a node_modules that the linters left here is never used.
  absWorkingDir: packages,
  alias: Object.fromEntries(
    readdirSync(join(packages, "node_modules"))
      .filter((name) => !name.startsWith("."))
      .flatMap((name) =>
        name.startsWith("@")
          ? readdirSync(join(packages, "node_modules", name)).map((part) => `${name}/${part}`)
          : name,
      )
      .map((name) => [name, name]),
  ),
  bundle: true,
  splitting: true,
  minify: true,
  format: "esm",
  target: "es2023",
  legalComments: "none",
  metafile: true,
  write: false,
  logLevel: "warning",
});

/** The licences of the packages that went into the bundle. */
function licenses() {
  const folders = Object.keys(metafile.inputs).flatMap(
    (path) => /^node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? [],
  );
  return [...new Set(folders)]
    .sort()
    .flatMap((folder) =>
      readdirSync(join(packages, folder))
        .filter((name) => /^(licen[cs]e|notice)(\.\w+)?$/i.test(name))
        .map(
          (name) =>
            `==== ${folder.replace("node_modules/", "")}\n\n${readFileSync(join(packages, folder, name), "utf8")}\n`,
        ),
    )
    .join("");
}

const files = new Map(outputFiles.map((file) => [basename(file.path), Buffer.from(file.contents)]));
let page = readFileSync(join(sources, "index.html"), "utf8");
for (const name of files.keys()) page = page.replace(`"${name.replace(/-\w+\./, ".")}"`, `"/assets/${name}"`);
files.set("index.html", Buffer.from(page));
files.set("licenses.txt", Buffer.from(licenses()));

const entries = [...files].map(([name, bytes]) => {
  const literal = bytes
    .toString("latin1")
    .replace(/[^ -~]|["\\?]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`);
  return `{"${name}", "${types[extname(name)] ?? ""}", {"${literal}", ${String(bytes.length)}}},\n`;
});
writeFileSync(
  output,
  `#include "web/assets.h"

std::span<const culens::web::Asset> culens::web::embeddedAssets() {
  static constexpr Asset assets[] = {\n${entries.join("")}};
  return assets;
}
`,
);
