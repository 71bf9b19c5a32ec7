import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

const markup = '/^(dangerouslySetInnerHTML|innerHTML|outerHTML|insertAdjacentHTML)$/';

export default defineConfig(
  globalIgnores(['build/', 'build-*/']),
  js.configs.recommended,
  {
    rules: {
      eqeqeq: ['error', 'always', { null: 'ignore' }],
      'prefer-const': 'error',
    },
  },
  { files: ['**/*.js'], languageOptions: { globals: globals.node } },
  {
    files: ['web/src/**/*.{ts,tsx}'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector: `:matches(Identifier, JSXIdentifier)[name=${markup}]`,
          message: 'Text from a vehicle or a file must stay text.',
        },
        {
          selector: 'JSXText[value=/[A-Za-z]/]',
          message: 'Words belong in the catalogue of labels, so that they can be translated.',
        },
      ],
    },
  },
);
