#include "lib/base/metrics.h"

#include "tests/unit/support/check.h"

SUITE(metrics);

Test(metrics, writes_each_kind_in_the_text_format)
{
    static const double bounds[] = {0.5, 2, 0};
    static const struct metric calls = {"a_total", METRIC_COUNTER, "A.", {"x", "y"}};
    static const struct metric depth = {"b", METRIC_GAUGE, "B."};
    static const struct metric size = {"c", METRIC_HISTOGRAM, "C.", {"x"}, bounds};
    metric_add(&calls, LABELS("2", "p"), 0);
    metric_set(&depth, NO_LABELS, 9);
    metric_add(&calls, LABELS("1", "q"), 1);
    metric_add(&calls, LABELS("1", "q"), 1e12);
    metric_set(&depth, NO_LABELS, 0.25);
    metric_observe(&size, LABELS("1"), 2);
    metric_observe(&size, LABELS("1"), 2.5);
    expect_text("all", metrics_text(&scratch).data,
                "# HELP a_total A.\n# TYPE a_total counter\n"
                "a_total{x=\"1\",y=\"q\"} 1000000000001\na_total{x=\"2\",y=\"p\"} 0\n"
                "# HELP b B.\n# TYPE b gauge\nb 0.25\n"
                "# HELP c C.\n# TYPE c histogram\n"
                "c_bucket{x=\"1\",le=\"0.5\"} 0\nc_bucket{x=\"1\",le=\"2\"} 1\n"
                "c_bucket{x=\"1\",le=\"+Inf\"} 2\nc_sum{x=\"1\"} 4.5\nc_count{x=\"1\"} 2\n");
}
