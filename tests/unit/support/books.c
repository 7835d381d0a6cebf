#include "tests/unit/support/books.h"

#include "lockstock/v1/stock.pb-c.h"

static const char *const rule_marks[RULE_COUNT] = {"keep=", "back=", "incoming=", "low="};

struct books books_of(struct level *levels, size_t count, int64_t now_ms)
{
    struct books books = books_open(&scratch);
    books.levels = (struct levels){levels, count};
    books.now_ms = now_ms;
    return books;
}

static bool read_rule(const char *word, int64_t *rules)
{
    for (enum rule rule = 0; rule < RULE_COUNT; rule++)
        if (read_number(word, rule_marks[rule], &rules[rule]))
            return true;
    return false;
}

static void read_word(const char *word, struct level *level)
{
    if (text_equal(word, "unsold"))
        level->not_for_sale = true;
    else if (text_equal(word, "arrived"))
        level->has_incoming_fallen = true;
    else if (text_equal(word, "absent"))
        level->is_stored = false;
    else if (text_equal(word, "removed"))
        level->is_removed = true;
    else if (read_number(word, "missed=", &level->missed_units))
        level->missed_at_ms = level->counted_at_ms;
    else if (!read_rule(word, level->rules) && !read_number(word, "locked=", &level->locked) &&
             !read_number(word, "counted=", &level->counted_at_ms) &&
             !read_number(word, "priority=", &level->priority))
        cr_assert(g_ascii_string_to_signed(word, 10, INT64_MIN, INT64_MAX, &level->on_hand, NULL),
                  "\"%s\" says nothing about a level", word);
}

struct books books_from(const char *levels, int64_t now_ms)
{
    struct books books = books_of(NULL, 0, now_ms);
    for (const char *const *each = split(levels, ", "); *each; each++) {
        const char *const *word = split(*each, " ");
        const char *const *key = split(*word, "@");
        struct level level = {key[0], key[1], .is_stored = true};
        while (*++word)
            read_word(*word, &level);
        APPEND(books.levels, level);
    }
    return books;
}

struct rule_change rule_change_from(const char *words)
{
    const char *const *word = split(words, " ");
    const char *const *key = split(*word, "@");
    struct rule_change change = {
        key[0], key[1], {RULE_LEFT_OUT, RULE_LEFT_OUT, RULE_LEFT_OUT, RULE_LEFT_OUT}};
    while (*++word)
        cr_assert(read_rule(*word, change.rules), "\"%s\" is not a rule", *word);
    return change;
}

static const char *level_text(const struct level *level)
{
    const char *text = text_of("%s@%s %" PRId64, level->sku, level->warehouse, level->on_hand);
    text = joined(text, " ", unless(0, "locked=", level->locked));
    text = joined(text, " ", unless(0, "counted=", level->counted_at_ms));
    for (enum rule rule = 0; rule < RULE_COUNT; rule++)
        text = joined(text, " ", unless(0, rule_marks[rule], level->rules[rule]));
    text = joined(text, " ", unless(0, "priority=", level->priority));
    text = joined(text, " ", level->not_for_sale ? "unsold" : "");
    text = joined(text, " ", level->has_incoming_fallen ? "arrived" : "");
    if (level_exists(level))
        return text;
    return joined(text, " ", level->is_removed ? "removed" : "absent");
}

const char *levels_text(struct levels levels)
{
    const char *text = "";
    for (size_t i = 0; i < levels.count; i++)
        text = joined(text, ", ", level_text(&levels.items[i]));
    return text;
}

const char *movements_text(const struct books *books)
{
    const char *text = "";
    for (unsigned i = 0; i < books->movements->len; i++) {
        const struct movement *each = books->movements->pdata[i];
        text = joined(text, ", ",
                      text_of("%s %s@%s", enum_name(&ls__movement__kind__descriptor, each->kind),
                              each->sku, each->warehouse));
        text = joined(text, " ", unless(0, "", each->quantity));
        text = joined(text, " ", unless(each->quantity, "delta=", each->delta));
        if (*each->counterpart)
            text = text_of("%s with=%s", text, each->counterpart);
        if (*each->reason)
            text = text_of("%s (%s)", text, each->reason);
    }
    return text;
}
