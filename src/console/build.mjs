// Bundles the console into dist/console.
import { readFileSync, writeFileSync } from 'node:fs'
import { basename } from 'node:path'
import { gzipSync } from 'node:zlib'
import { build } from 'esbuild'

const { metafile } = await build({
  entryPoints: ['main.tsx', 'styles/main.css', 'icon.svg'].map((name) => `src/console/${name}`),
  outdir: 'dist/console/assets',
  entryNames: '[name]-[hash]',
  loader: { '.svg': 'copy' },
  bundle: true,
  splitting: true,
  format: 'esm',
  minify: true,
  metafile: true,
})

let page = readFileSync('src/console/index.html', 'utf8')
for (const path of Object.keys(metafile.outputs)) {
  writeFileSync(`${path}.gz`, gzipSync(readFileSync(path), { level: 9 }))
  page = page.replace(`assets/${basename(path).replace(/-\w+(?=\.)/, '')}`, `assets/${basename(path)}`)
}
writeFileSync('dist/console/index.html', page)
