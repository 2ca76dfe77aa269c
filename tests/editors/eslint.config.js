// For the whole repository. Paths start at its top, where `lint` runs ESLint.

import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import typescript from 'typescript-eslint';

const GRAMMAR_GLOBALS = 'alias blank choice field grammar module optional prec repeat repeat1 reserved seq token';

export default defineConfig(
  globalIgnores(['**/target', '**/dist']),
  js.configs.recommended,
  {
    files: ['**/*.ts'],
    extends: [typescript.configs.strictTypeChecked, typescript.configs.stylisticTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-floating-promises': [
        'error',
        { allowForKnownSafeCalls: [{ from: 'package', package: 'node:test', name: ['describe', 'it'] }] },
      ],
    },
  },
  { files: ['**/*.mjs'], languageOptions: { globals: { process: 'readonly' } } },
  {
    files: ['**/grammar.js'],
    languageOptions: { globals: Object.fromEntries(GRAMMAR_GLOBALS.split(' ').map((name) => [name, 'readonly'])) },
    rules: { 'no-unused-vars': ['error', { argsIgnorePattern: '^[_$]$' }] },
  },
);
