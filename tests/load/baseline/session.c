#include "tests/load/baseline/session.h"

#include <mysql.h>
#include <stdio.h>

enum { FIRST_CAPACITY = 1024 };

struct session {
    MYSQL *mysql;
    char *text;
    size_t size, capacity;
};

static _Noreturn void give_up(session *session)
{
    (void)fprintf(stderr, "lockstock-baseline: %s\n", mysql_error(session->mysql));
    _Exit(EXIT_FAILURE);
}

session *session_open(const struct url *server)
{
    session *session = g_new(struct session, 1);
    *session = (struct session){mysql_init(NULL), g_malloc(FIRST_CAPACITY), 0, FIRST_CAPACITY};
    if (!mysql_real_connect(session->mysql, server->host, server->user, server->password, NULL,
                            (unsigned)server->port, NULL, CLIENT_MULTI_STATEMENTS))
        give_up(session);
    return session;
}

void session_close(session *session)
{
    mysql_close(session->mysql);
    g_free(session->text);
    g_free(session);
}

void session_add(session *session, const char *format, ...)
{
    for (;;) {
        size_t room = session->capacity - session->size;
        va_list arguments;
        va_start(arguments, format);
        size_t size = (size_t)g_vsnprintf(session->text + session->size, room, format, arguments);
        va_end(arguments);
        if (size < room) {
            session->size += size;
            return;
        }
        session->capacity *= 2;
        session->text = g_realloc(session->text, session->capacity);
    }
}

void session_send(session *session)
{
    if (mysql_real_query(session->mysql, session->text, session->size) != 0)
        give_up(session);
    session->size = 0;
    /* No statement here returns rows. */
    while (mysql_more_results(session->mysql))
        if (mysql_next_result(session->mysql) != 0)
            give_up(session);
}
