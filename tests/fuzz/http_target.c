/* A request to the gateway, from its target to the body of its call. The input's first line is the
 * target. An Idempotency-Key may follow on the second, and then a body. */

#include "lib/codec/json.h"
#include "services/gateway/routes.h"
#include "tests/fuzz/fuzz.h"

static void append_escaped(GString *out, char separator, const char *text)
{
    g_assert(is_utf8(text));
    g_string_append_c(out, separator);
    g_string_append_uri_escaped(out, text, NULL, false);
}

/* Writes the target with GLib's escaping, in which different targets differ. */
static const char *format(struct arena *arena, const struct target *target)
{
    GString *out = g_string_new("");
    for (char **segment = target->segments; *segment; segment++)
        append_escaped(out, '/', *segment);
    for (char **pair = target->parameters; *pair; pair += 2) {
        append_escaped(out, pair == target->parameters ? '?' : '&', pair[0]);
        append_escaped(out, '=', pair[1]);
    }
    return arena_adopt(arena, g_string_free(out, false), g_free);
}

static void verify_round_trip(struct arena *arena, const struct target *target)
{
    struct status status = {0};
    struct target again;
    const char *text = format(arena, target);
    bool is_parsed = target_parse(arena, text, &again, &status);
    g_assert(is_parsed && text_equal(text, format(arena, &again)));
}

static void verify_text(const json_t *value, const char *wanted)
{
    g_assert(json_is_string(value) &&
             bytes_equal(bytes_of(wanted),
                         (struct bytes){json_string_value(value), json_string_length(value)}));
}

static void verify_field(const json_t *fields, const char *name, const char *wanted)
{
    const json_t *value = json_object_get(fields, name);
    verify_text(json_is_array(value) ? json_array_get(value, 0) : value, wanted);
}

/* A list has each of its parameters, in their order. */
static void verify_list(const json_t *fields, const char *name, const struct target *target)
{
    const json_t *list = json_object_get(fields, name);
    size_t count = 0;
    for (char **pair = target->parameters; *pair; pair += 2)
        if (text_equal(pair[0], name))
            verify_text(json_array_get(list, count++), pair[1]);
    g_assert(count == json_array_size(list));
}

/* Whatever the body says, the call is about what the path and the key name. */
static void verify_binding(struct arena *arena, const char *verb, const struct target *target,
                           const char *key, struct bytes body)
{
    struct route_match match = routes_match(verb, target);
    struct status status = {0};
    struct bytes packed;
    if (!match.route)
        return;
    if (!binding_pack(arena, &match, target, key, body, &packed, &status)) {
        check_refusal(&status);
        return;
    }
    const json_t *fields = json_from_msgpack(arena, packed, &status);
    g_assert(json_is_object(fields));
    if (match.route->path_field)
        verify_field(fields, match.route->path_field, match.argument);
    if (match.route->key_field && key)
        verify_field(fields, match.route->key_field, key);
    if (text_equal(match.route->method, "Availability") && body.size == 0)
        verify_list(fields, "skus", target);
}

static void fuzz(struct arena *arena, struct bytes input)
{
    char *rest = (char *)arena_bytes(arena, input).data;
    const char *raw = strsep(&rest, "\n");
    const char *key = strsep(&rest, "\n");
    struct status status = {0};
    struct target target;
    if (!target_parse(arena, raw, &target, &status)) {
        check_refusal(&status);
        return;
    }
    verify_round_trip(arena, &target);
    verify_binding(arena, "GET", &target, key, bytes_of(rest ? rest : ""));
    verify_binding(arena, "POST", &target, key, bytes_of(rest ? rest : ""));
}
