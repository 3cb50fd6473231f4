/* The grammar of vlot. Its actions only build the tree, and its lists recurse on the left. */
%require "3.6"
%define api.pure full
%define api.prefix {syntax_}
%define api.token.prefix {TOKEN_}
%define api.value.type union
%define api.location.type {Span}
%define api.header.include {"lang/syntax/parser.h"}
%define parse.error custom
%locations
%param {Reader *reader}
%expect 0

%code requires {
#include "lang/syntax/reader.h"
}

%code {
#include "runtime/base/diagnostic.h"
#include "runtime/grammar/yield.h"
#include "runtime/vm/bytecode.h"

#include <stdlib.h>

/* The stack lives in the arena, so that a failure cannot leak it. */
#define YYMALLOC(size) arena_allocate(reader->arena, size)
#define YYFREE(memory) ((void)(memory))
#define YYMAXDEPTH (20 * NESTING_LIMIT)

#define YYLLOC_DEFAULT(whole, parts, count) \
    ((whole) = (count) > 0 ? (Span){YYRHSLOC(parts, 1).start, YYRHSLOC(parts, count).end} \
                           : (Span){YYRHSLOC(parts, 0).end, YYRHSLOC(parts, 0).end})

#define LEAF(kind, span, symbol) syntax_leaf(reader, SYNTAX_##kind, span, symbol)
#define OVER(kind, span, chain) syntax_over(reader, SYNTAX_##kind, span, chain)
#define NODE(kind, span, ...) \
    syntax_node(reader, SYNTAX_##kind, span, COUNT_OF(((Syntax *[]){__VA_ARGS__})), (Syntax *[]){__VA_ARGS__})
#define OPERATION(kind, opcode, span, ...) detailed(NODE(kind, span, __VA_ARGS__), OP_##opcode)
#define EMPTY ((Chain){NULL, NULL})
#define ONE(node) chain_add(EMPTY, node)

static Syntax *detailed(Syntax *node, unsigned detail) {
    node->detail = (uint8_t)detail;
    return node;
}

static Syntax *named(Syntax *node, Symbol symbol) {
    node->symbol = symbol;
    return node;
}

static Syntax *after_comma(Syntax *node) {
    node->follows_comma = true;
    return node;
}

static Chain prepend(Syntax *node, Chain chain) {
    node->next = chain.first;
    return (Chain){node, chain.first == NULL ? node : chain.last};
}

/* A chain of one stands for itself. */
static Syntax *join(Reader *reader, SyntaxKind kind, Span span, Chain chain) {
    return chain.first == chain.last ? chain.first : syntax_over(reader, kind, span, chain);
}

static Syntax *repeated(Reader *reader, Span span, Syntax *daughter, unsigned flags) {
    const bool is_group = daughter->kind == SYNTAX_OPTIONS;
    return detailed(is_group ? daughter : NODE(OPTIONS, span, NODE(DAUGHTERS, span, daughter)), flags);
}

/* `a.b=v` is `a=[b=v]`. The names come last first. */
static Syntax *at_path(Reader *reader, Syntax *name, Syntax *value) {
    for (;;) {
        Syntax *outer = name->next;
        const Span span = {name->offset, name->offset};
        name->next = NULL;
        Syntax *feature = NODE(FEATURE, span, name, value);
        if (outer == NULL) {
            return feature;
        }
        value = NODE(STRUCTURE, span, LEAF(VARIABLE, span, NO_SYMBOL), NODE(GROUP, span, feature));
        name = outer;
    }
}

#define OWN_NAME(span, text) LEAF(NAME, span, symbol_of(reader->context, text))

/* As `let f = (fn(c) => fn(x) => call(c, x))(find(library, "f", types))`, so that it has named parameters and help. */
static Syntax *foreign(Reader *reader, Span span, Symbol name, Chain types, Syntax *result, Syntax *library) {
    Chain parameters = EMPTY;
    Chain call = chain_add(ONE(OWN_NAME(span, "%call foreign")), OWN_NAME(span, "%found"));
    for (const Syntax *parameter = types.first; parameter != NULL; parameter = parameter->next->next) {
        parameters = chain_add(parameters, LEAF(NAME, span, parameter->symbol));
        call = chain_add(call, LEAF(NAME, span, parameter->symbol));
    }
    Syntax *caller = named(NODE(FUNCTION, span, OVER(GROUP, span, parameters), OVER(CALL, span, call)), name);
    Syntax *maker = NODE(FUNCTION, span, NODE(GROUP, span, OWN_NAME(span, "%found")), caller);
    const Chain finding = prepend(OWN_NAME(span, "%foreign"), prepend(library, prepend(LEAF(STRING, span, name), prepend(result, types))));
    Syntax *targets = NODE(GROUP, span, LEAF(NAME, span, name));
    Syntax *found = OVER(CALL, span, finding);
    Syntax *value = NODE(CALL, span, maker, found);
    return NODE(LET, span, targets, value);
}

static Symbol spelling_at(const Reader *reader, Span span) {
    return symbol_intern(reader->context, reader->source->text.start + span.start, span.end - span.start);
}

static Symbol negated(Reader *reader, Symbol number) {
    Text text = {.arena = reader->arena};
    text_format(&text, "-%s", symbol_text(reader->context, number));
    return symbol_of(reader->context, text_string(&text));
}

static unsigned component(Reader *reader, Span span, Symbol number) {
    char *end = NULL;
    const unsigned long value = strtoul(symbol_text(reader->context, number), &end, 10);
    if (*end != '\0' || value < 1 || value > MOST_COMPONENTS) {
        diagnose(reader->context, reader_place(reader, span.start),
                 "components are numbered from 1, up to %d", MOST_COMPONENTS);
        return 0;
    }
    return (unsigned)value;
}

static int syntax_lex(SYNTAX_STYPE *value, Span *span, Reader *reader) {
    const Token token = layout_next(reader);
    value->TOKEN_NAME = token.symbol;
    *span = token.span;
    return token.kind;
}

/* Syntax errors are reported elsewhere, so this is called only for a full stack. */
static void syntax_error(const Span *span, Reader *reader, const char *message) {
    (void)message;
    fail_on_nesting(reader->context, reader_place(reader, span->start));
}
}

%token END 0
%token GOAL_FILE GOAL_TERM GOAL_BAG ENTRY
%token NEWLINE "the end of the line"
%token <Symbol> NAME "a name" NUMBERED_NAME NUMBER "a number" STRING "a string"
%token <Symbol> VARIABLE "a variable" SPLICED_NAME "a splice"
%token <Symbol> STRING_START STRING_MIDDLE STRING_END "the rest of the string"
%token SPLICE "'$('" ANONYMOUS "'_'" ARGUMENTS "arguments" FEATURES "features"
%token MAP "a map" PREDICATES "predicates"
%token ARROW "'->'" GIVES "'=>'" PAIRS_WITH "'<=>'" EQUAL NOT_EQUAL AT_MOST AT_LEAST FLOOR_DIVIDE POWER APPEND
%token ADD_TO SUBTRACT_FROM MULTIPLY_BY DIVIDE_BY
%token AND AS "'as'" BREAK CATCH "'catch'" CONTINUE ELSE "'else'" FALSE FN FOR "'for'" IF "'if'"
%token IMPORT IN "'in'" LET MATCH NIL NOT OR PRIVATE RETURN THROW TRUE TRY WHERE "'where'" WHILE
%token DEFAULT EXTEND FOREIGN GRAMMAR HEAD LEXICAL LEXICON RULE SEM SET SORT SPELL START SYNC SYNC_RULE
%token TEMPLATES TERM TYPE USE WITH "'with'"

%type <Syntax *> statement action declaration block expression operand conditional function body
%type <Syntax *> string argument parameter key arm arm_body pattern targets name condition
%type <Syntax *> side part bag predicates test weight words_item daughter single
%type <Syntax *> term choice element primary structure atom splice feature feature_name
%type <Syntax *> arguments features state link sync_side token placed spelling
%type <Syntax *> templates template head loop type result definition
%type <Syntax *> rule appended entry_name supertypes subtypes
%type <Chain> tokens at_foot yield gapped weights template_lines clauses typed_names typed_list
%type <Chain> statements lines arms arm_lines expressions expression_list call_arguments
%type <Chain> argument_list parameters parameter_list pairs pair_list names string_parts
%type <Chain> sides parts words daughters options terms term_list both alternatives elements
%type <Chain> conjuncts daughter_conjuncts feature_list feature_names changes path
%type <unsigned> assignment

%precedence GIVES
%left OR
%left AND
%precedence NOT_PREFIX
%nonassoc EQUAL NOT_EQUAL '<' '>' AT_MOST AT_LEAST IN NOT
%left '+' '-'
%left '*' '/' FLOOR_DIVIDE '%'
%precedence NEGATION
%right POWER

%%

goal
    : GOAL_FILE statements { reader->result = OVER(BLOCK, @2, $2); }
    | GOAL_TERM term { reader->result = $2; }
    | GOAL_BAG terms { reader->result = OVER(BAG, @2, $2); }
    | GOAL_BAG PREDICATES terms '}' { reader->result = OVER(BAG, @3, $3); }
    ;

comma: %empty | ',' ;

/* Statements */

statements
    : lines
    | lines statement { $$ = chain_add($1, $2); }
    ;

lines
    : %empty { $$ = EMPTY; }
    | lines NEWLINE
    | lines statement NEWLINE { $$ = chain_add($1, $2); }
    | lines error NEWLINE { $$ = $1; yyerrok; }
    | lines statement error NEWLINE { $$ = $1; yyerrok; }
    ;

block: '{' statements '}' { $$ = OVER(BLOCK, @$, $2); } ;

statement: action | declaration ;

action
    : expression
    | expression assignment expression { $$ = detailed(NODE(ASSIGN, @2, $1, $3), $2); }
    | definition
    | PRIVATE definition { $$ = detailed($2, 1); }
    | FOR targets IN expression block { $$ = NODE(FOR, @4, $2, $4, $5); }
    | WHILE expression block { $$ = NODE(WHILE, @$, $2, $3); }
    | BREAK { $$ = LEAF(BREAK, @$, NO_SYMBOL); }
    | CONTINUE { $$ = LEAF(CONTINUE, @$, NO_SYMBOL); }
    | RETURN { $$ = NODE(RETURN, @$, LEAF(NIL, @$, NO_SYMBOL)); }
    | RETURN expression { $$ = NODE(RETURN, @$, $2); }
    | THROW expression { $$ = NODE(THROW, @$, $2); }
    | TRY block CATCH block { $$ = NODE(TRY, @$, $2, NULL, $4); }
    | TRY block CATCH name block { $$ = NODE(TRY, @$, $2, $4, $5); }
    | IMPORT STRING { $$ = NODE(IMPORT, @2, LEAF(STRING, @2, $2)); }
    | IMPORT STRING AS NAME { $$ = named(NODE(IMPORT, @2, LEAF(STRING, @2, $2)), $4); }
    | FOREIGN FN NAME '(' typed_names ')' result IN expression { $$ = foreign(reader, @3, $3, $5, $7, $9); }
    ;

definition
    : LET targets '=' expression { $$ = NODE(LET, @2, $2, $4); }
    | FN NAME function { $$ = named(NODE(DEFINE, @2, named($3, $2)), $2); }
    ;

typed_names: %empty { $$ = EMPTY; } | typed_list comma ;
typed_list
    : NAME ':' type { $$ = chain_add(ONE(LEAF(STRING, @1, $1)), $3); }
    | typed_list ',' NAME ':' type { $$ = chain_add(chain_add($1, LEAF(STRING, @3, $3)), $5); }
    ;

type
    : NAME { $$ = LEAF(STRING, @$, $1); }
    | '[' NAME ']' { $$ = NODE(LIST, @$, LEAF(STRING, @2, $2)); }
    ;

result
    : %empty { $$ = LEAF(STRING, @$, symbol_of(reader->context, "void")); }
    | ARROW type { $$ = $2; }
    ;

assignment
    : '=' { $$ = 0; }
    | ADD_TO { $$ = OP_ADD; }
    | SUBTRACT_FROM { $$ = OP_SUBTRACT; }
    | MULTIPLY_BY { $$ = OP_MULTIPLY; }
    | DIVIDE_BY { $$ = OP_DIVIDE; }
    ;

name
    : NAME { $$ = LEAF(NAME, @$, $1); }
    | ANONYMOUS { $$ = LEAF(NAME, @$, NO_SYMBOL); }
    ;

names
    : name { $$ = ONE($1); }
    | names ',' name { $$ = chain_add($1, $3); }
    ;

targets
    : names { $$ = OVER(GROUP, @$, $1); }
    | '(' names ')' { $$ = OVER(GROUP, @$, $2); }
    ;

/* Expressions */

expression
    : operand
    | FN function { $$ = $2; }
    | expression OR expression { $$ = NODE(OR, @2, $1, $3); }
    | expression AND expression { $$ = NODE(AND, @2, $1, $3); }
    | NOT expression %prec NOT_PREFIX { $$ = OPERATION(UNARY, NOT, @1, $2); }
    | '-' expression %prec NEGATION { $$ = OPERATION(UNARY, NEGATE, @1, $2); }
    | expression EQUAL expression { $$ = OPERATION(BINARY, EQUAL, @2, $1, $3); }
    | expression NOT_EQUAL expression { $$ = OPERATION(BINARY, NOT_EQUAL, @2, $1, $3); }
    | expression '<' expression { $$ = OPERATION(BINARY, LESS, @2, $1, $3); }
    | expression AT_MOST expression { $$ = OPERATION(BINARY, LESS_OR_EQUAL, @2, $1, $3); }
    | expression '>' expression { $$ = OPERATION(REVERSED, LESS, @2, $1, $3); }
    | expression AT_LEAST expression { $$ = OPERATION(REVERSED, LESS_OR_EQUAL, @2, $1, $3); }
    | expression IN expression { $$ = OPERATION(REVERSED, CONTAINS, @2, $1, $3); }
    | expression NOT IN expression {
          Syntax *contains = OPERATION(REVERSED, CONTAINS, @2, $1, $4);
          $$ = OPERATION(UNARY, NOT, @2, contains);
      }
    | expression '+' expression { $$ = OPERATION(BINARY, ADD, @2, $1, $3); }
    | expression '-' expression { $$ = OPERATION(BINARY, SUBTRACT, @2, $1, $3); }
    | expression '*' expression { $$ = OPERATION(BINARY, MULTIPLY, @2, $1, $3); }
    | expression '/' expression { $$ = OPERATION(BINARY, DIVIDE, @2, $1, $3); }
    | expression FLOOR_DIVIDE expression { $$ = OPERATION(BINARY, FLOOR_DIVIDE, @2, $1, $3); }
    | expression '%' expression { $$ = OPERATION(BINARY, MODULO, @2, $1, $3); }
    | expression POWER expression { $$ = OPERATION(BINARY, POWER, @2, $1, $3); }
    ;

operand
    : NAME { $$ = LEAF(NAME, @$, $1); }
    | VARIABLE { $$ = LEAF(VARIABLE, @$, $1); }
    | NUMBER { $$ = LEAF(NUMBER, @$, $1); }
    | NIL { $$ = LEAF(NIL, @$, NO_SYMBOL); }
    | TRUE { $$ = detailed(LEAF(BOOLEAN, @$, NO_SYMBOL), 1); }
    | FALSE { $$ = LEAF(BOOLEAN, @$, NO_SYMBOL); }
    | string
    | conditional
    | '(' expression ')' { $$ = $2; }
    | '[' expressions ']' { $$ = OVER(LIST, @$, $2); }
    | '[' expression FOR targets IN expression condition ']' { $$ = NODE(COMPREHENSION, @6, $2, $4, $6, $7); }
    | MAP pairs '}' { $$ = OVER(MAP, @$, $2); }
    | TERM PREDICATES term '}' { $$ = NODE(TERM_LITERAL, @$, $3); }
    | SEM bag { $$ = NODE(TERM_LITERAL, @$, $2); }
    | MATCH expression '{' arms '}' { $$ = OVER(MATCH, @$, prepend($2, $4)); }
    | operand '[' expression ']' { $$ = NODE(INDEX, @2, $1, $3); }
    | operand '.' NAME { $$ = named(NODE(FIELD, @3, $1), $3); }
    | operand '(' call_arguments ')' { $$ = OVER(CALL, ((Span){$1->offset, 0}), prepend($1, $3)); }
    ;

condition
    : %empty { $$ = NULL; }
    | IF expression { $$ = $2; }
    ;

conditional
    : IF expression block { $$ = NODE(IF, @$, $2, $3, NULL); }
    | IF expression block ELSE block { $$ = NODE(IF, @$, $2, $3, $5); }
    | IF expression block ELSE conditional { $$ = NODE(IF, @$, $2, $3, $5); }
    ;

string
    : STRING { $$ = LEAF(STRING, @$, $1); }
    | string_parts STRING_END { $$ = OVER(INTERPOLATION, @$, chain_add($1, LEAF(STRING, @2, $2))); }
    ;

string_parts
    : STRING_START expression { $$ = chain_add(ONE(LEAF(STRING, @1, $1)), $2); }
    | string_parts STRING_MIDDLE expression { $$ = chain_add(chain_add($1, LEAF(STRING, @2, $2)), $3); }
    ;

expressions: %empty { $$ = EMPTY; } | expression_list comma ;
expression_list
    : expression { $$ = ONE($1); }
    | expression_list ',' expression { $$ = chain_add($1, $3); }
    ;

is: ':' | '=' ;

pairs: %empty { $$ = EMPTY; } | pair_list comma ;
pair_list
    : key is expression { $$ = chain_add(ONE($1), $3); }
    | pair_list ',' key is expression { $$ = chain_add(chain_add($1, $3), $5); }
    ;

key
    : NAME { $$ = LEAF(STRING, @$, $1); }
    | NUMBER { $$ = LEAF(NUMBER, @$, $1); }
    | string
    | '(' expression ')' { $$ = $2; }
    ;

call_arguments: %empty { $$ = EMPTY; } | argument_list comma ;
argument_list
    : argument { $$ = ONE($1); }
    | argument_list ',' argument { $$ = chain_add($1, $3); }
    ;

argument
    : expression
    | NAME is expression { $$ = named(NODE(NAMED, @$, $3), $1); }
    ;

function: '(' parameters ')' body { $$ = NODE(FUNCTION, @$, OVER(GROUP, @2, $2), $4); } ;

body
    : block
    | GIVES expression { $$ = $2; }
    ;

parameters: %empty { $$ = EMPTY; } | parameter_list comma ;
parameter_list
    : parameter { $$ = ONE($1); }
    | parameter_list ',' parameter { $$ = chain_add($1, $3); }
    ;

parameter
    : name
    | NAME '=' expression { $$ = named(NODE(NAMED, @$, $3), $1); }
    ;

arms
    : arm_lines
    | arm_lines arm { $$ = chain_add($1, $2); }
    ;

arm_lines
    : %empty { $$ = EMPTY; }
    | arm_lines NEWLINE
    | arm_lines arm NEWLINE { $$ = chain_add($1, $2); }
    | arm_lines arm ',' { $$ = chain_add($1, $2); }
    ;

arm
    : pattern GIVES arm_body { $$ = NODE(ARM, @$, $1, NULL, $3); }
    | pattern WHERE expression GIVES arm_body { $$ = NODE(ARM, @$, $1, $3, $5); }
    ;

arm_body
    : block
    | action { $$ = NODE(BLOCK, @$, $1); }
    ;

pattern
    : term
    | term ARROW daughters { $$ = NODE(TREE_PATTERN, @$, $1, OVER(DAUGHTERS, @3, $3)); }
    ;

/* Declarations */

declaration
    : GRAMMAR NAME block { $$ = named(NODE(GRAMMAR, @2, $3), $2); }
    | LEXICON NAME block { $$ = named(NODE(LEXICON, @2, $3), $2); }
    | LEXICON block { $$ = NODE(LEXICON, @$, $2); }
    | EXTEND expression block { $$ = NODE(EXTEND, @2, $2, $3); }
    | USE expression { $$ = NODE(USE, @2, $2); }
    | START term { $$ = NODE(START, @2, $2); }
    | DEFAULT term { $$ = NODE(DEFAULT, @2, $2); }
    | SORT feature_name '=' choice { $$ = NODE(SORT, @2, $2, $4); }
    | HEAD feature_names { $$ = OVER(HEAD, @$, $2); }
    | SET term_list { $$ = OVER(SET, @2, $2); }
    | SPELL feature_name ':' changes { $$ = OVER(SPELL, @2, prepend($2, $4)); }
    | TYPE structure supertypes subtypes { $$ = NODE(TYPE, @2, $2, $3, $4); }
    | rule
    | LEXICAL rule { $$ = detailed($2, 1); }
    | ENTRY parts { $$ = OVER(ENTRY, @$, $2); }
    | SYNC NAME block { $$ = named(NODE(SYNC, @2, $3), $2); }
    | SYNC_RULE state ARROW sync_side { $$ = NODE(RULE, @$, NULL, $2, $4); }
    | SYNC_RULE feature_name ':' state ARROW sync_side { $$ = NODE(RULE, @$, $2, $4, $6); }
    | TEMPLATES NAME templates { $$ = named(NODE(TEMPLATES, @2, $3), $2); }
    ;

rule
    : RULE term ARROW sides { $$ = OVER(RULE, @$, prepend(LEAF(NOTHING, @1, NO_SYMBOL), prepend($2, $4))); }
    | RULE atom ':' term ARROW sides { $$ = OVER(RULE, @$, prepend($2, prepend($4, $6))); }
    ;

changes
    : words_item ARROW words_item { $$ = chain_add(ONE($1), $3); }
    | changes ',' words_item ARROW words_item { $$ = chain_add(chain_add($1, $3), $5); }
    ;

supertypes: %empty { $$ = NULL; } | ':' term { $$ = $2; } ;
subtypes: %empty { $$ = NULL; } | '=' alternatives { $$ = OVER(GROUP, @2, $2); } ;

templates
    : '{' template_lines '}' { $$ = OVER(BLOCK, @$, $2); }
    | '{' template_lines template '}' { $$ = OVER(BLOCK, @$, chain_add($2, $3)); }
    ;

template_lines
    : %empty { $$ = EMPTY; }
    | template_lines NEWLINE
    | template_lines template NEWLINE { $$ = chain_add($1, $2); }
    | template_lines error NEWLINE { $$ = $1; yyerrok; }
    ;

template
    : USE expression { $$ = NODE(USE, @2, $2); }
    | LET targets '=' expression { $$ = NODE(LET, @2, $2, $4); }
    | head { $$ = NODE(TEMPLATE, @$, OVER(GROUP, @$, EMPTY), $1, NULL); }
    | head clauses { $$ = NODE(TEMPLATE, @$, OVER(GROUP, @2, $2), $1, NULL); }
    | head '=' expression { $$ = NODE(TEMPLATE, @$, OVER(GROUP, @$, EMPTY), $1, $3); }
    | head '=' expression clauses { $$ = NODE(TEMPLATE, @$, OVER(GROUP, @4, $4), $1, $3); }
    | clauses templates { $$ = NODE(TEMPLATE, @$, OVER(GROUP, @1, $1), $2); }
    ;

head
    : NAME { $$ = LEAF(NAME, @$, $1); }
    | NAME '(' call_arguments ')' { $$ = OVER(CALL, @$, prepend(LEAF(NAME, @1, $1), $3)); }
    ;

clauses
    : FOR loop { $$ = ONE($2); }
    | IF expression { $$ = ONE($2); }
    | clauses ',' loop { $$ = chain_add($1, $3); }
    | clauses comma FOR loop { $$ = chain_add($1, $4); }
    | clauses comma IF expression { $$ = chain_add($1, $4); }
    | clauses comma LET targets '=' expression { $$ = chain_add($1, NODE(LET, @4, $4, $6)); }
    ;

loop: targets IN expression { $$ = NODE(FOR, @3, $1, $3); } ;

sync_side: tokens PAIRS_WITH tokens test weight {
          $$ = NODE(SIDE, @$, OVER(DAUGHTERS, @1, EMPTY), NULL, $4, $5, OVER(YIELD, @1, $1), OVER(YIELD, @3, $3));
      } ;

tokens
    : '(' ')' { $$ = EMPTY; }
    | token { $$ = ONE($1); }
    | tokens comma token { $$ = chain_add($1, $3); }
    ;

token
    : string
    | splice
    | link
    | '*' { $$ = LEAF(GAP, @$, NO_SYMBOL); }
    | feature_name ARGUMENTS ')' { $$ = NODE(YIELD_TREE, @$, $1, OVER(YIELD, @3, EMPTY)); }
    | feature_name ARGUMENTS tokens ')' { $$ = NODE(YIELD_TREE, @$, $1, OVER(YIELD, @3, $3)); }
    | NAME {
          diagnose(reader->context, reader_place(reader, @1.start),
                   "a word stands in quotes, and a link is written ?name:state");
          $$ = LEAF(STRING, @1, $1);
      }
    ;

link
    : VARIABLE { $$ = LEAF(LINK, @$, $1); }
    | VARIABLE ':' state { $$ = named(NODE(LINK, @$, $3), $1); }
    | VARIABLE ARGUMENTS at_foot { $$ = named(NODE(LINK, @$, OVER(YIELD, @3, $3)), $1); }
    | VARIABLE ':' state opening at_foot { $$ = named(NODE(LINK, @$, $3, OVER(YIELD, @5, $5)), $1); }
    ;

opening: ARGUMENTS | '(' ;
at_foot: ')' { $$ = EMPTY; } | tokens ')' ;

state
    : feature_name
    | feature_name FEATURES features { $$ = NODE(STRUCTURE, @$, $1, $3); }
    ;

feature_names
    : feature_name { $$ = ONE($1); }
    | feature_names ',' feature_name { $$ = chain_add($1, $3); }
    ;

sides
    : side { $$ = ONE($1); }
    | sides '|' side { $$ = chain_add($1, $3); }
    ;

side
    : daughters predicates test weight { $$ = NODE(SIDE, @$, OVER(DAUGHTERS, @1, $1), $2, $3, $4); }
    | daughters '=' yield predicates test weight {
          $$ = NODE(SIDE, @$, OVER(DAUGHTERS, @1, $1), $4, $5, $6, OVER(YIELD, @3, $3));
      }
    | daughters bag '=' yield test weight {
          $$ = NODE(SIDE, @$, OVER(DAUGHTERS, @1, $1), $2, $5, $6, OVER(YIELD, @4, $4));
      }
    ;

yield
    : placed { $$ = ONE($1); }
    | yield placed { $$ = chain_add($1, $2); }
    ;

placed
    : string
    | splice
    | '~' { $$ = LEAF(GAP, @$, NO_SYMBOL); }
    | '(' ')' { $$ = OVER(YIELD, @$, EMPTY); }
    | VARIABLE { $$ = LEAF(LINK, @$, $1); }
    | VARIABLE '.' NUMBER { $$ = detailed(LEAF(LINK, @$, $1), component(reader, @3, $3)); }
    ;

parts
    : part { $$ = ONE($1); }
    | parts WITH part { $$ = chain_add($1, $3); }
    ;

part: words entry_name ':' term predicates test weight {
          Syntax *side = NODE(SIDE, @$, OVER(GROUP, @1, $1), $5, $6, $7);
          $$ = NODE(GROUP, @$, $2, $4, side);
      } ;

entry_name: %empty { $$ = NULL; } | AS feature_name { $$ = $2; } ;

words
    : spelling { $$ = ONE($1); }
    | words '|' spelling { $$ = chain_add($1, $3); }
    ;

spelling
    : gapped { $$ = join(reader, SYNTAX_YIELD, @$, $1); }
    | VARIABLE { $$ = LEAF(VARIABLE, @$, $1); }
    ;

gapped
    : words_item { $$ = ONE($1); }
    | gapped '~' words_item { $$ = chain_add(chain_add($1, LEAF(GAP, @2, NO_SYMBOL)), $3); }
    ;

words_item: string | splice ;

bag: PREDICATES terms '}' { $$ = OVER(BAG, @$, $2); } ;
predicates: %empty { $$ = NULL; } | bag ;

test
    : %empty { $$ = NULL; }
    | WHERE expression { $$ = named(NODE(TEST, @2, $2), spelling_at(reader, @2)); }
    ;

weight
    : %empty { $$ = NULL; }
    | weights { $$ = OVER(LIST, @$, $1); }
    ;

weights
    : '@' expression { $$ = ONE($2); }
    | weights '@' expression { $$ = chain_add($1, $3); }
    ;

daughters
    : daughter { $$ = ONE($1); }
    | daughters daughter { $$ = chain_add($1, $2); }
    | daughters ',' daughter { $$ = chain_add($1, after_comma($3)); }
    ;

daughter
    : single
    | single '?' { $$ = repeated(reader, @$, $1, TERM_OPTIONAL); }
    | single '+' { $$ = repeated(reader, @$, $1, TERM_REPEATED); }
    | single '*' { $$ = repeated(reader, @$, $1, TERM_OPTIONAL | TERM_REPEATED); }
    | '^' single { $$ = NODE(HEAD_DAUGHTER, @$, $2); }
    | '~' { $$ = LEAF(GAP, @$, NO_SYMBOL); }
    | VARIABLE ':' daughter { $$ = named(NODE(LINK, @$, NODE(DAUGHTERS, @3, $3)), $1); }
    | '^' VARIABLE ':' single {
          Syntax *head = NODE(HEAD_DAUGHTER, @$, $4);
          $$ = named(NODE(LINK, @$, NODE(DAUGHTERS, @4, head)), $2);
      }
    ;

single
    : daughter_conjuncts { $$ = join(reader, SYNTAX_BOTH, @$, $1); }
    | '(' ')' { $$ = NODE(OPTIONS, @$, OVER(DAUGHTERS, @$, EMPTY)); }
    | '(' options ')' { $$ = OVER(OPTIONS, @$, $2); }
    | '(' daughter_conjuncts ARROW daughters ')' {
          $$ = NODE(TREE_PATTERN, @$, join(reader, SYNTAX_BOTH, @2, $2), OVER(DAUGHTERS, @4, $4));
      }
    ;

options
    : daughters { $$ = ONE(OVER(DAUGHTERS, @1, $1)); }
    | options '|' daughters { $$ = chain_add($1, OVER(DAUGHTERS, @3, $3)); }
    ;

daughter_conjuncts
    : structure { $$ = ONE($1); }
    | daughter_conjuncts '&' structure { $$ = chain_add($1, $3); }
    ;

/* Terms */

terms: %empty { $$ = EMPTY; } | term_list comma ;
term_list
    : term { $$ = ONE($1); }
    | term_list ',' term { $$ = chain_add($1, $3); }
    ;

term: both { $$ = join(reader, SYNTAX_BOTH, @$, $1); } ;
both
    : appended { $$ = ONE($1); }
    | both '&' appended { $$ = chain_add($1, $3); }
    ;

appended
    : choice
    | choice APPEND appended { $$ = NODE(STRUCTURE, @$, LEAF(NAME, @2, SYMBOL_APPEND), NODE(ARGUMENTS, @$, $1, $3)); }
    ;

choice: alternatives { $$ = join(reader, SYNTAX_CHOICE, @$, $1); } ;
alternatives
    : primary { $$ = ONE($1); }
    | alternatives '|' primary { $$ = chain_add($1, $3); }
    ;

primary
    : structure
    | '(' term ')' { $$ = $2; }
    | '!' primary { $$ = detailed(NODE(CHOICE, @$, $2), TERM_NEGATED); }
    | '+' { $$ = LEAF(NAME, @$, SYMBOL_PLUS); }
    | '-' { $$ = LEAF(NAME, @$, SYMBOL_MINUS); }
    | '-' NUMBER { $$ = LEAF(NUMBER, @$, negated(reader, $2)); }
    | '<' '>' { $$ = OVER(TERM_LIST, @$, EMPTY); }
    | '<' elements comma '>' { $$ = OVER(TERM_LIST, @$, $2); }
    | '<' elements '|' element '>' { $$ = detailed(OVER(TERM_LIST, @$, chain_add($2, $4)), TERM_HAS_TAIL); }
    ;

elements
    : element { $$ = ONE($1); }
    | elements ',' element { $$ = chain_add($1, $3); }
    ;

element: conjuncts { $$ = join(reader, SYNTAX_BOTH, @$, $1); } ;
conjuncts
    : primary { $$ = ONE($1); }
    | conjuncts '&' primary { $$ = chain_add($1, $3); }
    ;

structure
    : atom
    | atom arguments { $$ = NODE(STRUCTURE, @$, $1, $2); }
    | atom FEATURES features { $$ = NODE(STRUCTURE, @$, $1, $3); }
    | atom arguments FEATURES features { $$ = NODE(STRUCTURE, @$, $1, $2, $4); }
    | '[' features { $$ = NODE(STRUCTURE, @$, LEAF(VARIABLE, @1, NO_SYMBOL), $2); }
    ;

arguments: ARGUMENTS terms ')' { $$ = OVER(ARGUMENTS, @$, $2); } ;

features
    : ']' { $$ = OVER(GROUP, @$, EMPTY); }
    | feature_list comma ']' { $$ = OVER(GROUP, @$, $1); }
    ;

feature_list
    : feature { $$ = ONE($1); }
    | feature_list ',' feature { $$ = chain_add($1, $3); }
    ;

feature
    : path '=' term { $$ = at_path(reader, $1.first, $3); }
    | feature_name ':' term { $$ = detailed(NODE(FEATURE, @$, $1, $3), TERM_DECLARED); }
    | '+' path { $$ = at_path(reader, $2.first, LEAF(NAME, @1, SYMBOL_PLUS)); }
    | '-' path { $$ = at_path(reader, $2.first, LEAF(NAME, @1, SYMBOL_MINUS)); }
    ;

path
    : feature_name { $$ = ONE($1); }
    | path '.' feature_name { $$ = prepend($3, $1); }
    ;

feature_name
    : NAME { $$ = LEAF(NAME, @$, $1); }
    | NUMBER { $$ = LEAF(NUMBER, @$, $1); }
    | string
    | splice
    ;

atom
    : feature_name
    | VARIABLE { $$ = LEAF(VARIABLE, @$, $1); }
    | ANONYMOUS { $$ = LEAF(VARIABLE, @$, NO_SYMBOL); }
    ;

splice
    : SPLICED_NAME { $$ = NODE(SPLICE, @$, LEAF(NAME, ((Span){@1.start + 1, 0}), $1)); }
    | SPLICE expression ')' { $$ = NODE(SPLICE, @$, $2); }
    ;

%%

static int yyreport_syntax_error(const yypcontext_t *error, Reader *reader) {
    enum { MOST = 4 }; /* a longer list helps nobody */
    yysymbol_kind_t kinds[MOST];
    const char *names[MOST];
    const int count = yypcontext_expected_tokens(error, kinds, MOST);
    size_t named_count = 0;
    for (int i = 0; i < count; i++) {
        const char *name = yysymbol_name(kinds[i]);
        if (kinds[i] != YYSYMBOL_YYEOF && (name[0] < 'A' || name[0] > 'Z')) {
            names[named_count++] = name;
        }
    }
    report_syntax_error(reader, names, named_count);
    return 0;
}
