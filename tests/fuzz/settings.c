/* A command line, with NULs between its arguments: accepted values are within their bounds. */

#include "lib/runtime/settings.h"
#include "lib/runtime/common_settings.h"
#include "tests/fuzz/fuzz.h"

/* So that a finding does not depend on the caller's variables. */
static struct setting flag_only(struct setting setting)
{
    setting.is_flag_only = true;
    return setting;
}

static char *const *split(struct arena *arena, struct bytes input)
{
    GPtrArray *arguments = arena_list(arena);
    struct bytes copy = arena_bytes(arena, input);
    for (size_t at = 0; at < copy.size; at += strlen(copy.data + at) + 1)
        g_ptr_array_add(arguments, (void *)arena_text(arena, copy.data + at));
    g_ptr_array_add(arguments, NULL);
    return (char *const *)arguments->pdata;
}

static void fuzz(struct arena *arena, struct bytes input)
{
    const char *peers = NULL;
    const char *token = NULL;
    int64_t in_flight = 0;
    int64_t delay_ms = 0;
    bool is_json = false;
    const struct setting table[] = {
        flag_only(setting_optional(setting_peer("stock-url", "", &peers))),
        flag_only(setting_token(&token)),
        flag_only(setting_max_in_flight(&in_flight)),
        flag_only((struct setting){"delay", SETTING_DURATION, &delay_ms, .fallback = "2s",
                                   .least = 100, .most = 60000}),
        flag_only((struct setting){"json", SETTING_SWITCH, &is_json}),
        {0},
    };
    struct status status = {0};
    struct command_line line;
    if (!settings_read(arena, (const struct setting *const[]){table, NULL}, split(arena, input),
                       &line, &status)) {
        check_refusal(&status);
    } else if (line.wants_help || line.wants_version) {
        g_assert(!peers && !token && in_flight == 0 && delay_ms == 0 && !is_json);
    } else {
        g_assert(peers && token && !strchr(token, ' ') && !strstr(token, ",,"));
        g_assert(in_flight >= 1 && in_flight <= 65536);
        g_assert(delay_ms >= 100 && delay_ms <= 60000);
    }
}
