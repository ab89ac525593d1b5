package dev.granary.sql.system;

import com.google.common.collect.Comparators;
import dev.granary.model.catalog.Dimension;
import dev.granary.model.catalog.MaterializedView;
import dev.granary.model.catalog.MaterializedView.Method;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.ViewBuild;
import dev.granary.sql.advisor.Advice;
import dev.granary.sql.mview.FastRefresh;
import dev.granary.sql.mview.StoredView;
import dev.granary.sql.mview.StoredView.Staleness;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** The views of materialized views, dimensions and advice. */
final class SummaryViews {
    private record Listed(Facts facts, MaterializedView view) {
        Optional<ViewBuild.Origin> origin() {
            return ViewBuild.of(facts.snapshot(), view.tableId()).map(ViewBuild::origin);
        }
    }

    private SummaryViews() {}

    static List<SystemView<?>> all() {
        List<SystemView<?>> views = new ArrayList<>(SystemViews.inThreeForms(views(), dimensions()));
        views.add(advice());
        return views;
    }

    static String ddl(Facts facts, MaterializedView view) {
        Table table = facts.snapshot().table(view.tableId());
        MaterializedView.Refresh refresh = view.refresh();
        Long due = refresh.dueMillis();
        return "CREATE MATERIALIZED VIEW " + Spelling.quoted(table.definition().name()) + " "
                + Spelling.columns(table.definition(), view.query().columnIds())
                + (view.prebuilt()
                        ? " ON PREBUILT TABLE WITH REDUCED PRECISION"
                        : new TableDdl(facts, table).properties())
                + (refresh.method() == Method.NEVER
                        ? "\nNEVER REFRESH"
                        : "\nREFRESH " + refresh.method() + (refresh.onCommit() ? " ON COMMIT" : " ON DEMAND"))
                + (due == null
                        ? ""
                        : " START WITH TIMESTAMP '"
                                + Spelling.SECONDS.format(
                                        Instant.ofEpochMilli(due).atOffset(ZoneOffset.UTC)) + "'")
                + (refresh.next() == null ? "" : " NEXT " + refresh.next())
                + (view.rewrite() ? " ENABLE" : " DISABLE") + " QUERY REWRITE AS\n"
                + view.query().sql();
    }

    private static SystemView<Listed> views() {
        return new SystemView<Listed>(
                        "MVIEWS", facts -> facts.materializedViews().map(view -> new Listed(facts, view)))
                .named("OWNER", "MVIEW_NAME", row -> row.view.nameIn(row.facts.snapshot()))
                .text(
                        "CONTAINER_NAME",
                        row -> row.view.nameIn(row.facts.snapshot()).name())
                .longText("QUERY", row -> row.view.query().sql())
                .flag("REWRITE_ENABLED", row -> row.view.rewrite(), "Y", "N")
                .text(
                        "REFRESH_MODE",
                        row -> row.view.refresh().method() == Method.NEVER
                                ? "NEVER"
                                : row.view.refresh().onCommit() ? "COMMIT" : "DEMAND")
                .text("REFRESH_METHOD", row -> row.view.refresh().method().name())
                .text(
                        "BUILD_MODE",
                        row -> row.view.prebuilt() ? "PREBUILT" : row.origin().isPresent() ? "IMMEDIATE" : "DEFERRED")
                .flag(
                        "FAST_REFRESHABLE",
                        row -> row.facts
                                .summaries()
                                .stored(row.view)
                                .filter(stored ->
                                        FastRefresh.obstacle(stored.shape()).isEmpty())
                                .isPresent(),
                        "DML",
                        "NO")
                .text(
                        "LAST_REFRESH_TYPE",
                        row -> row.origin()
                                .map(ViewBuild.Origin::how)
                                .orElse(ViewBuild.How.NA)
                                .name())
                .date(
                        "LAST_REFRESH_DATE",
                        row -> row.origin()
                                .map(origin -> Instant.ofEpochMilli(origin.timeMillis()))
                                .orElse(null))
                .date(
                        "NEXT_REFRESH_DATE",
                        row -> Optional.ofNullable(row.view.refresh().dueMillis())
                                .map(Instant::ofEpochMilli)
                                .orElse(null))
                .text(
                        "STALENESS",
                        row -> staleness(row.facts, row.view, new HashSet<>()).name())
                .flag(
                        "COMPILE_STATE",
                        row -> row.facts.summaries().stored(row.view).isPresent(),
                        "VALID",
                        "COMPILATION_ERROR");
    }

    /** A view is no fresher than those that it reads. */
    static Staleness staleness(Facts facts, MaterializedView view, Set<Long> seen) {
        StoredView stored = facts.summaries().stored(view).orElse(null);
        if (stored == null) {
            return Staleness.NEEDS_COMPILE;
        }
        Staleness below = stored.shape().tableIds().stream()
                .filter(seen::add)
                .flatMap(id -> MaterializedView.of(facts.snapshot(), id).stream())
                .toList()
                .stream()
                .map(source -> staleness(facts, source, seen))
                .reduce(Staleness.FRESH, Comparators::max);
        return Comparators.max(stored.staleness(), Comparators.min(below, Staleness.STALE));
    }

    private static SystemView<Dimension> dimensions() {
        return new SystemView<Dimension>("DIMENSIONS", facts -> facts.dimensions())
                .named("OWNER", "DIMENSION_NAME", Dimension::name);
    }

    private static SystemView<Map.Entry<Integer, Advice>> advice() {
        return new SystemView<Map.Entry<Integer, Advice>>("V$ADVICE", facts -> {
                    List<Advice> all = facts.summaries().advice();
                    return IntStream.range(0, all.size()).mapToObj(i -> Map.entry(i + 1, all.get(i)));
                })
                .number("POSITION", Map.Entry::getKey)
                .text("KIND", row -> row.getValue().kind().name().replace('_', ' '))
                .longText("DDL", row -> row.getValue().ddl())
                .number("BYTES", row -> row.getValue().bytes())
                .number(
                        "SPACE_PERCENT",
                        row -> BigDecimal.valueOf(row.getValue().spacePercent()).setScale(2, RoundingMode.UP))
                .number("GAIN", row -> BigDecimal.valueOf(row.getValue().gain()).setScale(1, RoundingMode.HALF_UP))
                .number("STATEMENTS", row -> row.getValue().statements())
                .number("ELAPSED_TIME", row -> row.getValue().micros());
    }
}
