const { recommended } = require("@eslint/js").configs;

// TypeScript checks names against the browser's own.
module.exports = [{ ...recommended, rules: { ...recommended.rules, "no-undef": "off" } }];
