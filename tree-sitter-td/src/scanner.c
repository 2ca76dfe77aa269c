// What regular expressions cannot do: nested comments, directives that only count at the start of a line, and
// reserved words.

#include "tree_sitter/alloc.h"
#include "tree_sitter/parser.h"

#include <string.h>

// In the order of `externals` in grammar.js.
enum Token {
  BLOCK_COMMENT,
  FIRST_DIRECTIVE,
  PASTE = FIRST_DIRECTIVE + 5,
  RIGHT_BRACE,
  FIRST_KEYWORD,
  TOKEN_COUNT = FIRST_KEYWORD + 21,
};

// Error recovery may skip a token or end the statement before it, and often skips. But it does not skip a token that
// changes the scanner's state, so each token that must not be skipped flips this.
typedef struct {
  bool parity;
} Scanner;

static const char *const SPELLINGS[TOKEN_COUNT] = {
    [FIRST_DIRECTIVE] = "ifdef", "ifndef", "define", "else", "endif",
    [FIRST_KEYWORD] = "assert", "class", "def", "defm", "defset", "deftype", "defvar", "dump", "foreach", "if",
    "include", "let", "multiclass", "bit", "bits", "code", "dag", "field", "int", "list", "string",
};

static bool is_line_break(int32_t c) { return c == '\n' || c == '\r'; }

static bool is_space(int32_t c) { return c == ' ' || c == '\t' || is_line_break(c); }

static bool is_word_character(int32_t c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

static bool eat(TSLexer *lexer, int32_t c) {
  if (lexer->lookahead != c) return false;
  lexer->advance(lexer, false);
  return true;
}

// Reads a word, and succeeds if it spells one of the tokens from `first` up to `end`.
static bool scan_word(TSLexer *lexer, enum Token first, enum Token end) {
  char word[sizeof "multiclass"] = {0};
  for (size_t length = 0; is_word_character(lexer->lookahead); length++) {
    if (length == sizeof word - 1) return false;
    word[length] = (char)lexer->lookahead;
    lexer->advance(lexer, false);
  }
  for (enum Token token = first; token < end; token++) {
    if (strcmp(word, SPELLINGS[token]) == 0) {
      lexer->result_symbol = token;
      return true;
    }
  }
  return false;
}

static bool scan_block_comment(TSLexer *lexer) {
  if (!eat(lexer, '*')) return false;
  for (unsigned depth = 1; depth > 0;) {
    if (lexer->eof(lexer)) return false;
    if (eat(lexer, '*')) {
      depth -= eat(lexer, '/');
    } else if (eat(lexer, '/')) {
      depth += eat(lexer, '*');
    } else {
      lexer->advance(lexer, false);
    }
  }
  lexer->result_symbol = BLOCK_COMMENT;
  return true;
}

static bool scan_directive(TSLexer *lexer) {
  if (!scan_word(lexer, FIRST_DIRECTIVE, PASTE)) return false;
  return is_space(lexer->lookahead) || lexer->lookahead == '/' || lexer->eof(lexer);
}

// tree-sitter reads a keyword that it does not expect as a name, so a half-typed line would run on into the next.
// Handing it the keyword starts error recovery at the very token where the next statement begins.
static bool scan_unexpected(Scanner *scanner, TSLexer *lexer, const bool *valid) {
  if (eat(lexer, '}')) {
    lexer->result_symbol = RIGHT_BRACE;
  } else if (!scan_word(lexer, FIRST_KEYWORD, TOKEN_COUNT)) {
    return false;
  }
  // Only recovery takes both a paste and a statement.
  bool is_recovering = valid[PASTE] && valid[FIRST_KEYWORD];
  if (valid[lexer->result_symbol] && !is_recovering) return false;
  scanner->parity = !scanner->parity;
  return true;
}

bool tree_sitter_td_external_scanner_scan(void *payload, TSLexer *lexer, const bool *valid) {
  bool starts_line = false;
  while (is_space(lexer->lookahead)) {
    starts_line |= is_line_break(lexer->lookahead);
    lexer->advance(lexer, true);
  }
  if (eat(lexer, '/')) return scan_block_comment(lexer);
  // No line break is seen at the start of the file or behind a comment.
  if (eat(lexer, '#')) return (starts_line || !valid[PASTE]) && scan_directive(lexer);
  return starts_line && scan_unexpected(payload, lexer, valid);
}

void *tree_sitter_td_external_scanner_create(void) { return ts_calloc(1, sizeof(Scanner)); }

void tree_sitter_td_external_scanner_destroy(void *payload) { ts_free(payload); }

unsigned tree_sitter_td_external_scanner_serialize(void *payload, char *buffer) {
  buffer[0] = 1;
  return ((Scanner *)payload)->parity ? 1 : 0;
}

void tree_sitter_td_external_scanner_deserialize(void *payload, const char *buffer, unsigned length) {
  (void)buffer;
  ((Scanner *)payload)->parity = length > 0;
}
