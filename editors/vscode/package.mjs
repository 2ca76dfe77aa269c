// Builds a .vsix with the server inside.
//
//   npm run package -- [--server BINARY] [--target PLATFORM] [--out FILE]
//
// By default it builds the server with cargo, for this machine.

import { execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { createVSIX } from '@vscode/vsce';
import { build } from 'esbuild';

const extension = import.meta.dirname;
const repository = path.join(extension, '..', '..');
// npm runs scripts in the package's folder. Arguments are relative to where the user stands.
const start = process.env.INIT_CWD ?? '.';

const { values: options } = parseArgs({
  options: {
    server: { type: 'string' },
    target: { type: 'string', default: `${process.platform}-${process.arch}` },
    out: { type: 'string' },
  },
});
const binaryName = options.target.startsWith('win32') ? 'tdlens.exe' : 'tdlens';

/** @returns {string} the path of the release binary */
function buildServer() {
  const targetDir = path.resolve(start, process.env.CARGO_TARGET_DIR ?? path.join(repository, 'target'));
  const args = ['build', '--release', '--locked', '--package', 'tdlens', '--target-dir', targetDir];
  execFileSync('cargo', args, { cwd: repository, stdio: 'inherit' });
  return path.join(targetDir, 'release', binaryName);
}

const server = options.server ? path.resolve(start, options.server) : buildServer();
const bundled = path.join(extension, 'server', binaryName);
rmSync(path.dirname(bundled), { recursive: true, force: true });
mkdirSync(path.dirname(bundled));
copyFileSync(server, bundled);
chmodSync(bundled, 0o755);
copyFileSync(path.join(repository, 'LICENSE'), path.join(extension, 'LICENSE'));

const { metafile } = await build({
  absWorkingDir: extension,
  entryPoints: ['src/extension.ts'],
  outfile: 'dist/extension.js',
  bundle: true,
  minify: true,
  platform: 'node',
  target: 'node20',
  external: ['vscode'],
  metafile: true,
});

// The licences of the bundled packages ask for this.
const packages = new Set(Object.keys(metafile.inputs).flatMap((file) => /.*node_modules\/[^/]+/.exec(file) ?? []));
const notices = [...packages].sort().flatMap((folder) =>
  readdirSync(path.join(extension, folder))
    .filter((name) => /^licen[cs]e/i.test(name))
    .map((name) => `${path.basename(folder)}\n\n${readFileSync(path.join(extension, folder, name), 'utf8')}`),
);
writeFileSync(path.join(extension, 'dist', 'ThirdPartyNotices.txt'), notices.join('\n\n'));

await createVSIX({
  cwd: extension,
  target: options.target,
  packagePath: options.out ? path.resolve(start, options.out) : path.join(extension, `tdlens-${options.target}.vsix`),
  dependencies: false,
  allowMissingRepository: true,
});
