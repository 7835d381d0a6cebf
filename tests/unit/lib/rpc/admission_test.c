#include "lib/rpc/admission.h"

#include "tests/unit/support/check.h"

SUITE(admission);

enum { SHARE = 24 * 1024 * 1024 };

Test(admission, gives_a_method_one_share_and_the_server_two)
{
    static const struct {
        const char *name;
        size_t calls, memory, total_calls, total_memory;
        bool has_room;
    } rows[] = {
        {"idle", 0, 0, 0, 0, true},
        {"the method's last call", 2, 0, 2, 0, true},
        {"the method is full", 3, 0, 3, 0, false},
        {"another method is full", 0, 0, 3, SHARE, true},
        {"the server's last call", 1, 0, 5, 0, true},
        {"the server is full", 1, 0, 6, 0, false},
        {"a method's reserve in a full server", 0, 0, 6, 2 * SHARE, true},
        {"the method's last byte", 1, SHARE - 1, 1, SHARE - 1, true},
        {"the method's memory is spent", 1, SHARE, 1, SHARE, false},
        {"the server's last byte", 1, 0, 2, 2 * SHARE - 1, true},
        {"the server's memory is spent", 1, 0, 2, 2 * SHARE, false},
    };
    EACH (row, rows) {
        struct admission admission = {3, {row->total_calls, row->total_memory}};
        struct load method = {row->calls, row->memory};
        expect_number(row->name, admission_has_room(&admission, &method), row->has_room);
        /* The call's own size does not count against it. */
        bool has_entered = admission_enter(&admission, &method, 3 * SHARE);
        expect_number(row->name, has_entered, row->has_room);
        if (has_entered) {
            cr_expect(!admission_has_room(&admission, &method), "%s", row->name);
            admission_leave(&admission, &method, 3 * SHARE);
        }
        cr_expect(method.calls == row->calls && method.memory == row->memory &&
                      admission.total.calls == row->total_calls &&
                      admission.total.memory == row->total_memory,
                  "%s: the load is not as it was", row->name);
    }
}

Test(admission, spaces_the_turns_of_refused_calls_up_to_five_seconds)
{
    /* It serves a call every millisecond. */
    struct load method = {.calls = 100};
    admission_note_duration(&method, 100000);
    int64_t now_us = 1000000;
    expect_number("the first", admission_give_turn(&method, now_us), 4);
    expect_number("the second", admission_give_turn(&method, now_us), 8);
    expect_number("5 ms later", admission_give_turn(&method, now_us + 5000), 7);
    for (int i = 0; i < 2000; i++)
        admission_give_turn(&method, now_us);
    expect_number("in a crowd", admission_give_turn(&method, now_us), 5000);
    expect_number("a moment later", admission_give_turn(&method, now_us + 3000), 5000);
    expect_number("once it has gone", admission_give_turn(&method, now_us + 5503000), 4);
    expect_number("before any call has ended", admission_give_turn(&(struct load){0}, now_us), 1);
}
