#include "services/cli/change.h"

#include "lib/base/clock.h"
#include "services/cli/view/output.h"
#include "services/cli/view/text.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* After this long, the same command may as well mean a second change. */
#define RERUN_WINDOW_MS HOUR_MS

/* An empty file named by a request's hash and its change id. Its run keeps it locked, so that an
 * equal command at the same moment is a change of its own. */
struct marker {
    const char *folder, *hash, *id;
    int file;
    int64_t age_ms;
};

static const char *path_of(struct arena *arena, const struct marker *marker, const char *id)
{
    return arena_printf(arena, "%s/%s%s", marker->folder, marker->hash, id);
}

static struct marker describe_request(struct cli *cli)
{
    struct arena *arena = &cli->arena;
    const char *method = cli->command->method;
    json_t *body = json_adopt(arena, json_copy(cli->given));
    json_object_del(body, "change_id");
    json_t *request =
        json_build(arena, "[s s O]", cli->options.urls[request_peer(method)], method, body);
    /* NULL for text that is not UTF-8, which the service will refuse. */
    const char *text = arena_adopt(arena, json_dumps(request, JSON_SORT_KEYS), free);
    char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text ? text : "", -1);
    return (struct marker){arena_printf(arena, "%s/lockstock-changes", g_get_user_state_dir()),
                           arena_adopt(arena, hash, g_free), .file = -1};
}

/* Takes over a marker that this request has left, with `wanted_id` unless that is empty. */
static bool take_over(struct arena *arena, struct marker *marker, const char *wanted_id)
{
    g_autoptr(GDir) folder = g_dir_open(marker->folder, 0, NULL);
    for (const char *name = NULL; folder && !marker->id && (name = g_dir_read_name(folder));) {
        const char *id = g_str_has_prefix(name, marker->hash) ? name + strlen(marker->hash) : NULL;
        if (!id || (*wanted_id && !text_equal(id, wanted_id)))
            continue;
        int file = open(path_of(arena, marker, id), O_WRONLY | O_CLOEXEC);
        struct stat facts;
        /* Without a link, its run has just ended well. */
        if (flock(file, LOCK_EX | LOCK_NB) == 0 && fstat(file, &facts) == 0 && facts.st_nlink > 0) {
            marker->id = arena_text(arena, id);
            marker->file = file;
            marker->age_ms = g_get_real_time() / 1000 - facts.st_mtime * SECOND_MS;
            futimens(file, NULL);
        } else if (file >= 0) {
            close(file);
        }
    }
    return marker->id != NULL;
}

/* Where no file can be made, the user is left with the advice to pass the id. */
static void create(struct arena *arena, struct marker *marker)
{
    marker->id = arena_adopt(arena, g_uuid_string_random(), g_free);
    /* It gets its name only once it is locked. */
    const char *draft = arena_printf(arena, "%s/%s", marker->folder, marker->id);
    g_mkdir_with_parents(marker->folder, 0700);
    marker->file = open(draft, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (flock(marker->file, LOCK_EX) == 0)
        (void)rename(draft, path_of(arena, marker, marker->id));
    else
        unlink(draft);
}

static const json_t *send_guarded(struct cli *cli, change_guard *guard, void *context)
{
    return !guard || guard(cli, member_text(cli->given, "change_id"), context)
               ? request_send(cli, &cli->arena, cli->command->method, cli->given)
               : NULL;
}

static enum exit_status send_change(struct cli *cli, const char *id, change_guard *guard,
                                    void *context)
{
    struct arena *arena = &cli->arena;
    json_object_set_new(cli->given, "change_id", json_string_nocheck(id));
    const json_t *reply = send_guarded(cli, guard, context);
    if (!reply && failure_exit_status(cli->status.code) == EXIT_UNREACHABLE) {
        cli->retry_advice =
            arena_printf(arena,
                         "The change may or may not be recorded. So that it counts only once, run "
                         "the same command again with: --change-id %s",
                         text_escape(arena, id));
        cli->details = cli->details ? cli->details : json_build(arena, "{}");
        json_object_set_new(cli->details, "change_id", json_string(id));
    }
    enum exit_status exit_status = request_show(cli, reply);
    return fflush(stdout) == 0 ? exit_status : EXIT_UNREACHABLE;
}

/* The service gives these answers for good, so a later run needs a new id. */
static bool is_used_up(const struct status *status)
{
    return status->code == CODE_ABORTED || text_equal(status->reason, "HOOK_REFUSED");
}

enum exit_status change_run_guarded(struct cli *cli, change_guard *guard, void *context)
{
    if (json_object_get(cli->given, "dry_run")) {
        cli->retry_advice = NOTHING_CHANGED;
        return request_show(cli, send_guarded(cli, guard, context));
    }
    struct arena *arena = &cli->arena;
    const char *given = arena_text(arena, member_text(cli->given, "change_id"));
    struct marker marker = describe_request(cli);
    bool is_rerun = take_over(arena, &marker, given);
    if (!is_rerun && *given)
        return send_change(cli, given, guard, context);
    if (!is_rerun)
        create(arena, &marker);

    enum exit_status exit_status = EXIT_USAGE;
    bool is_too_late = !*given && marker.age_ms > RERUN_WINDOW_MS;
    if (is_too_late) {
        status_invalid(&cli->status,
                       "this command had an unknown outcome over an hour ago. To finish that "
                       "change, add --change-id %s; to make a second one, run it again",
                       marker.id);
        failure_report(cli);
    } else {
        if (is_rerun && !*given)
            output_note("This finishes an earlier run of this command, whose outcome was unknown.");
        exit_status = send_change(cli, marker.id, guard, context);
    }
    /* Any other refusal, as of a wrong token, says nothing about an earlier run. */
    if (is_too_late || exit_status == EXIT_DONE || is_used_up(&cli->status) ||
        (!is_rerun && exit_status != EXIT_UNREACHABLE))
        unlink(path_of(arena, &marker, marker.id));
    if (marker.file >= 0)
        close(marker.file);
    return exit_status;
}

enum exit_status change_run(struct cli *cli)
{
    return change_run_guarded(cli, NULL, NULL);
}

/* All writes share one set of ids, and look at it first. So the dry run of any one will do. */
bool change_find_id(struct cli *cli, const char *change_id, bool *is_used)
{
    *is_used = false;
    if (!*change_id)
        return true;
    const json_t *reply = request_send(cli, &cli->arena, STOCK_METHOD("Receive"),
                                       json_build(&cli->arena, "{so s[{ss si}] sb}", "change_id",
                                                  json_string_nocheck(change_id), "lines", "sku",
                                                  "any", "quantity", 1, "dry_run", true));
    if (reply)
        *is_used = member_number(reply, "recorded_at_ms") > 0;
    else if (cli->status.code == CODE_ALREADY_EXISTS)
        *is_used = true;
    else if (cli->status.code != CODE_FAILED_PRECONDITION)
        return false;
    cli->status = (struct status){0};
    return true;
}
