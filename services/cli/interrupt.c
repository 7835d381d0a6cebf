#include "services/cli/interrupt.h"

#include <signal.h>
#include <stdatomic.h>

static atomic_bool has_come;

static void note(int number)
{
    (void)number;
    has_come = true;
    (void)signal(SIGINT, SIG_DFL);
    (void)signal(SIGTERM, SIG_DFL);
}

void interrupt_catch(void)
{
    struct sigaction action = {.sa_handler = note, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

bool interrupt_has_come(void)
{
    return has_come;
}
