// SQL as it was written; docs/sql.md has the grammar. Names keep their spelling, and match in any case.
#ifndef FRONTEND_SQL_TREE_H
#define FRONTEND_SQL_TREE_H

#include "support/diagnostics.h"

typedef struct Node Node;
typedef struct Query Query;
typedef struct TypeName TypeName;
typedef struct Column Column; // See relation.h.
typedef VECTOR(const Node *) NodeList;

typedef struct Name {
    const char *text; // NULL if there is none.
    Span span;
} Name;

typedef VECTOR(Name) NameList;

typedef struct Member {
    Name name;
    const TypeName *type;
} Member;

struct TypeName {
    const char *word; // In lower case, with single spaces: "double precision", "row"; "array" for T[] and ARRAY<T>.
    Span span;
    IndexList sizes;        // DECIMAL(18, 4)
    VECTOR(Member) members; // A row's, or an array's one element with no name.
};

typedef enum Nulls { NULLS_UNSTATED, NULLS_FIRST, NULLS_LAST } Nulls;

typedef struct Ordering {
    const Node *value;
    bool descending;
    Nulls nulls;
} Ordering;

typedef VECTOR(Ordering) OrderingList;

typedef enum BoundKind {
    BOUND_UNBOUNDED_PRECEDING,
    BOUND_PRECEDING,
    BOUND_CURRENT_ROW,
    BOUND_FOLLOWING,
    BOUND_UNBOUNDED_FOLLOWING,
} BoundKind;

typedef struct Bound {
    BoundKind kind;
    const Node *offset;
} Bound;

// The parser fills in named windows from the WINDOW clause. With no frame: RANGE from the start to the current row.
typedef struct Over {
    Span span;
    NodeList partition;
    OrderingList order;
    bool rows; // Else RANGE.
    Bound start, end;
} Over;

typedef enum NodeKind {
    NODE_NULL,
    NODE_NUMBER, // `text`
    NODE_STRING, // `text`, less its quotes and escapes.
    NODE_NAME,   // `text`
    NODE_FIELD,  // Member `text` of the child, which may be a name that stands for a table.
    NODE_STAR,   // *, or child.* in a select list; COUNT(*) has no children instead. See `excluded`.
    // The function `text`, in lower case. Operators and forms with a syntax of their own are calls too, under names
    // that no function has: "+", "-", "*", "/", "%", "||", "=", "<>", "<", "<=", ">", ">=", "and", "or", "not",
    // "is null", "is distinct from", "between", "in" (a value and a list's items), "like", "case" and more.
    // Negated forms are "not" of the plain one.
    NODE_CALL,
    NODE_CAST,     // The child as `type`; `lenient` for TRY_CAST. DATE '...' is one too.
    NODE_INTERVAL, // INTERVAL child `text`, where that is the unit in lower case and singular, or NULL.
    NODE_SUBQUERY, // `query`, of one value.
    NODE_EXISTS,   // `query`
    NODE_IN_QUERY, // The child IN `query`.
    NODE_COLUMN,   // `column`: what binding makes of a name, an aggregate or a subquery.
} NodeKind;

struct Node {
    NodeKind kind;
    Span span; // Of the whole.
    const char *text;
    NodeList children;
    const TypeName *type;
    const Query *query;
    const Column *column;
    NameList excluded; // * EXCLUDE (...)
    bool lenient;
    uint32_t height; // For the parser alone.
    // Of a call. WITHIN GROUP (ORDER BY x) becomes a first argument x, and `order`.
    bool distinct;
    OrderingList order;
    const Node *filter;
    const Over *over;
};

typedef struct Option {
    Name name;
    const Node *value;
} Option;

typedef VECTOR(Option) OptionList;

typedef enum CqlWindowKind { CQL_NONE, CQL_NOW, CQL_RANGE, CQL_UNBOUNDED, CQL_ROWS } CqlWindowKind;

// A span of time, as in RANGE 10 SECONDS or RANGE 10, becomes a NODE_INTERVAL.
typedef struct CqlWindow {
    CqlWindowKind kind;
    Span span;
    const Node *size, *slide;
    NodeList partition;
} CqlWindow;

typedef enum JoinKind { JOIN_INNER, JOIN_LEFT, JOIN_RIGHT, JOIN_FULL, JOIN_SEMI, JOIN_ANTI } JoinKind;

typedef enum FromKind {
    FROM_NAME,    // `name`: a stream, table, view, WITH query, or stdin.
    FROM_FILE,    // The path `name`; read_csv, read_json and their like give `options`, with a `format` among them.
    FROM_QUERY,   // `query`
    FROM_JOIN,    // `left`, `right`; a comma or CROSS JOIN is an inner join with no condition.
    FROM_UNNEST,  // UNNEST(`arguments`) [WITH ORDINALITY]
    FROM_TUMBLE,  // Of `left`. `arguments` are the time column and then the intervals, in either spelling.
    FROM_HOP,     //
    FROM_SESSION, // With `partition`.
} FromKind;

typedef struct From From;

struct From {
    FromKind kind;
    Span span;
    Name name;
    OptionList options;
    const Query *query;
    const From *left, *right;
    JoinKind join;
    bool asof, natural, ordinality;
    const Node *condition;
    NameList using;
    NodeList arguments, partition;
    CqlWindow window; // Before or after the alias.
    Name alias;
    NameList column_aliases;
};

typedef struct SelectItem {
    const Node *value;
    Name alias;
} SelectItem;

typedef struct NamedQuery {
    Name name;
    NameList columns;
    const Query *query;
} NamedQuery;

typedef enum QueryKind {
    QUERY_SELECT,
    QUERY_VALUES, // `rows`
    QUERY_UNION,  // Of `left` and `right`, as are the next two; `all`.
    QUERY_EXCEPT,
    QUERY_INTERSECT,
    QUERY_ISTREAM, // Of `left`, as are the rest. SELECT ISTREAM(a, b) FROM ... is ISTREAM(SELECT a, b FROM ...).
    QUERY_DSTREAM,
    QUERY_RSTREAM,
    QUERY_NESTED, // A query in brackets that has its own WITH, ORDER BY or LIMIT, where the outer one has too.
} QueryKind;

struct Query {
    QueryKind kind;
    Span span;
    VECTOR(NamedQuery) with;
    const Query *left, *right;
    bool all, distinct;
    VECTOR(SelectItem) items;
    VECTOR(NodeList) rows;
    const From *from; // NULL if there is none.
    const Node *where, *having, *qualify;
    NodeList group;
    bool group_by_all, order_by_all; // With ORDER BY ALL, `order` has one item with no value.
    OrderingList order;
    const Node *limit, *offset;
};

typedef struct ColumnDeclaration {
    Name name;
    const TypeName *type; // NULL if it is computed.
    const Node *computed;
    bool not_null;
} ColumnDeclaration;

typedef enum CommandKind {
    COMMAND_STREAM,   // CREATE or REGISTER: `name`, `columns`, `watermark_column`, `watermark`, `options`
    COMMAND_TABLE,    // Likewise; RELATION is the same.
    COMMAND_VIEW,     // `name`, `column_names`, `query`. CREATE STREAM name AS query is one too.
    COMMAND_QUERY,    // `query`, `emit_changes`
    COMMAND_INSERT,   // INTO `name` (`column_names`) `query`, `emit_changes`
    COMMAND_SET,      // One of `options`; SET TIME ZONE gives "timezone".
    COMMAND_DESCRIBE, // `from`, which is a FROM_QUERY for DESCRIBE SELECT ...
} CommandKind;

typedef struct Command {
    CommandKind kind;
    Span span;
    Name name;
    VECTOR(ColumnDeclaration) columns;
    Name watermark_column;
    const Node *watermark;
    OptionList options;
    NameList column_names;
    const Query *query;
    const From *from;
    bool emit_changes;
} Command;

typedef VECTOR(Command) CommandList;

// Reports each faulty command, and leaves it out. Trees are shallow enough to recurse over.
CommandList sql_parse(const SourceFile *file, Diagnostics *diagnostics);
// Whether it can be a column's name without double quotes.
bool sql_name_is_plain(const char *name);

#endif
