#include "lib/base/metrics.h"

#include <pthread.h>

enum { MAX_BOUNDS = 16 };

struct series {
    const struct metric *metric;
    struct labels labels;
    /* For a histogram, the sum. */
    double value;
    /* The last place that a histogram uses is for what passes every bound. */
    int64_t counts[MAX_BOUNDS + 1];
};

const double metric_seconds_bounds[] = {0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1,
                                        0.25,  0.5,    1,     2.5,  5,     10,   0};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
/* Sorted, which keeps a metric's series together as the format asks. */
static GTree *all_series;

static int compare_series(const void *left, const void *right)
{
    const struct series *a = left;
    const struct series *b = right;
    int order = a->metric == b->metric ? 0 : strcmp(a->metric->name, b->metric->name);
    for (int i = 0; order == 0 && i < METRIC_MAX_LABELS; i++)
        order = g_strcmp0(a->labels.values[i], b->labels.values[i]);
    return order;
}

/* Needs the mutex. */
static struct series *find(const struct metric *metric, struct labels labels)
{
    if (!all_series)
        all_series = g_tree_new(compare_series);
    struct series *series = g_tree_lookup(all_series, &(struct series){metric, labels});
    if (series)
        return series;
    series = g_new0(struct series, 1);
    series->metric = metric;
    for (int i = 0; i < METRIC_MAX_LABELS; i++)
        series->labels.values[i] = g_strdup(labels.values[i]);
    g_tree_insert(all_series, series, series);
    return series;
}

void metric_add(const struct metric *metric, struct labels labels, double amount)
{
    pthread_mutex_lock(&mutex);
    find(metric, labels)->value += amount;
    pthread_mutex_unlock(&mutex);
}

void metric_set(const struct metric *metric, struct labels labels, double value)
{
    pthread_mutex_lock(&mutex);
    find(metric, labels)->value = value;
    pthread_mutex_unlock(&mutex);
}

void metric_observe(const struct metric *metric, struct labels labels, double value)
{
    size_t bucket = 0;
    while (metric->bounds[bucket] != 0 && value > metric->bounds[bucket])
        bucket++;
    g_assert(bucket <= MAX_BOUNDS);
    pthread_mutex_lock(&mutex);
    struct series *series = find(metric, labels);
    series->value += value;
    series->counts[bucket]++;
    pthread_mutex_unlock(&mutex);
}

/* `bound` is NULL except for a bucket. */
static void write_sample(GString *text, const struct series *series, const char *suffix,
                         const char *bound, double value)
{
    const struct metric *metric = series->metric;
    char separator = '{';
    g_string_append_printf(text, "%s%s", metric->name, suffix);
    for (int i = 0; i < METRIC_MAX_LABELS && metric->labels[i]; i++, separator = ',')
        g_string_append_printf(text, "%c%s=\"%s\"", separator, metric->labels[i],
                               series->labels.values[i]);
    if (bound)
        g_string_append_printf(text, "%cle=\"%s\"", separator, bound);
    g_string_append_printf(text, "%s %.15g\n", bound || metric->labels[0] ? "}" : "", value);
}

static void write_histogram(GString *text, const struct series *series)
{
    const double *bounds = series->metric->bounds;
    int64_t count = 0;
    size_t i = 0;
    for (; bounds[i] != 0; i++) {
        char bound[G_ASCII_DTOSTR_BUF_SIZE];
        count += series->counts[i];
        write_sample(text, series, "_bucket", g_ascii_formatd(bound, sizeof bound, "%g", bounds[i]),
                     (double)count);
    }
    count += series->counts[i];
    write_sample(text, series, "_bucket", "+Inf", (double)count);
    write_sample(text, series, "_sum", NULL, series->value);
    write_sample(text, series, "_count", NULL, (double)count);
}

static void write_all(GString *text)
{
    static const char *const kind_names[] = {"counter", "gauge", "histogram"};
    const struct metric *metric = NULL;
    for (GTreeNode *node = g_tree_node_first(all_series); node; node = g_tree_node_next(node)) {
        const struct series *series = g_tree_node_value(node);
        if (!metric || series->metric != metric) {
            metric = series->metric;
            g_string_append_printf(text, "# HELP %s %s\n# TYPE %s %s\n", metric->name, metric->help,
                                   metric->name, kind_names[metric->kind]);
        }
        if (metric->kind == METRIC_HISTOGRAM)
            write_histogram(text, series);
        else
            write_sample(text, series, "", NULL, series->value);
    }
}

struct bytes metrics_text(struct arena *arena)
{
    GString *text = g_string_new("");
    pthread_mutex_lock(&mutex);
    if (all_series)
        write_all(text);
    pthread_mutex_unlock(&mutex);
    return bytes_of(arena_adopt(arena, g_string_free(text, false), g_free));
}
