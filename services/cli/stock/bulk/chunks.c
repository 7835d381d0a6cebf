#include "services/cli/stock/bulk/chunks.h"

#include "services/cli/interrupt.h"
#include "services/cli/view/output.h"

enum { BAR_WIDTH = 30 };

bool chunks_send(struct cli *cli, const struct chunks *chunks, chunk_sender *send, void *context)
{
    cli->retries = CHUNK_RETRIES;
    interrupt_catch();
    json_int_t total = chunks->total;
    bool is_going = true;
    for (size_t number = 1; is_going && chunks->done < total; number++) {
        char bar[BAR_WIDTH + 1] = {0};
        memset(bar, '#', (size_t)(chunks->done * BAR_WIDTH / total));
        progress_show("[%-*s] %3lld%%  %lld of %lld levels", BAR_WIDTH, bar,
                      chunks->done * 100 / total, chunks->done, total);
        is_going = interrupt_has_come()
                       ? status_set(&cli->status, CODE_CANCELLED, "the command was interrupted")
                       : send(cli, context, number);
    }
    progress_clear();
    return is_going;
}

void chunks_explain_stop(struct cli *cli, const struct chunks *chunks, struct rerun_flag flag,
                         const char *other_content)
{
    struct arena *arena = &cli->arena;
    /* With a new id every chunk is stored again, which does no harm: nothing is added. */
    bool is_id_taken = cli->status.code == CODE_ALREADY_EXISTS;
    const struct rerun_flag flags[] = {
        flag, {"change-id", is_id_taken ? NULL : chunks->change_id}, {0}};
    struct rerun rerun = rerun_build(arena, cli->arguments, flag.name ? flags : flags + 1);
    cli->details = json_build(arena, "{sI sI sI ss ss}", "stored", chunks->done, "in_doubt",
                              chunks->in_doubt, "levels", chunks->total, "change_id",
                              chunks->change_id, "command", rerun.command);
    const char *doubt = chunks->in_doubt
                            ? arena_printf(arena, ", and perhaps the next %lld", chunks->in_doubt)
                            : "";
    const char *usual =
        is_id_taken ? arena_printf(arena, "This --change-id was used for %s.", other_content)
                    : advice_for(cli);
    cli->retry_advice = "";
    cli->advice = arena_printf(
        arena, "%s%sStored %lld of %lld levels%s. To finish safely, run this%s%s:\n  %s",
        usual ? usual : "", usual ? "\n" : "", chunks->done, chunks->total, doubt,
        text_equal(cli->operands[0], "-") ? " on the same input" : "",
        rerun.lacks_secret ? ", adding your token" : "", rerun.command);
}
