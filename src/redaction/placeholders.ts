const PLACEHOLDERS = [
  /^\[redacted\b/i,
  // Variables and templates.
  /^(\$[{(]|\{\{|#\{|%[({]|<%|\$env:)/,
  /^(\$[A-Za-z_]+|\$[A-Z_][A-Z\d_]*|\$\d|%\w+%|%[sv]|\{[\w.]*\}?|<[\w -]*>?|\[[A-Za-z_ -]*\]?)$/,
  // Masks, alone or after a provider's prefix.
  /^([\w-]{0,16}[_-])?(x{3}[x_-]*|\*+|•+|\.{3}|…)$/i,
  /^((your|insert|replace)[_ -][a-z_ -]*|[a-z_ -]*[_ -]here)$/i,
  /^(change[_-]?me|placeholder|redacted|example|dummy|todo|tbd|n\/a|pass(word)?|secret|token)$/i,
];

/** Whether a value only stands for a secret. */
export function isPlaceholder(value: string): boolean {
  const start = value.slice(0, 200);
  return value.trim() === "" || PLACEHOLDERS.some((pattern) => pattern.test(start));
}
