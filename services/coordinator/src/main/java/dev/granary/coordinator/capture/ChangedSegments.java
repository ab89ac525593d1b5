package dev.granary.coordinator.capture;

import dev.granary.coordinator.constraint.Probe;
import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.schema.TableHistory;
import dev.granary.model.segment.RowAddress;
import dev.granary.model.segment.Segment;
import dev.granary.model.segment.StoredColumn;
import dev.granary.model.type.Datum;
import dev.granary.model.type.PhysicalType;
import dev.granary.model.type.SqlType;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;

/** The segments whose rows came or went in some commits, as tables that one query reads. */
final class ChangedSegments {
    private final TableDefinition table;

    /** By the key of its id. A segment whose columns changed meanwhile is there once for each form that it had. */
    private final Map<Long, List<SegmentEvents>> forms = new HashMap<>();

    /** @param table with only the columns that are to be read */
    ChangedSegments(TableDefinition table) {
        this.table = table;
    }

    void add(TableHistory.Step step) {
        Datum time = new Datum.Moment(LocalDateTime.ofInstant(Instant.ofEpochMilli(step.timeMillis()), ZoneOffset.UTC));
        step.arrived().forEach(rows -> add(rows, List.of(Datum.of(step.scn()), time, Datum.of(1))));
        step.departed().forEach(rows -> add(rows, List.of(Datum.of(step.scn()), time, Datum.of(-1))));
    }

    boolean isEmpty() {
        return forms.isEmpty();
    }

    /** The first form of each segment, then the second, and so on. They all have the same widths. */
    List<Table> tables() {
        List<Table> tables = new ArrayList<>();
        Table all = Probe.scratch(
                table,
                forms.values().stream()
                        .flatMap(List::stream)
                        .map(SegmentEvents::segment)
                        .toList());
        for (int form = 0;
                form < forms.values().stream().mapToInt(List::size).max().orElse(0);
                form++) {
            int skipped = form;
            Table one = Probe.scratch(
                    table,
                    forms.values().stream()
                            .flatMap(each -> each.stream().skip(skipped).limit(1))
                            .map(SegmentEvents::segment)
                            .toList());
            tables.add(new Table(one.definition(), one.leaves(), all.widths()));
        }
        return tables;
    }

    SegmentEvents find(long segmentKey, int form) {
        return Objects.requireNonNull(forms.get(segmentKey)).get(form);
    }

    private void add(Segment stored, List<Datum> values) {
        Segment rows = stored.withColumns(table.columns().stream()
                .flatMap(column -> valuesOf(column, stored).stream())
                .toList());
        List<SegmentEvents> known = forms.computeIfAbsent(RowAddress.keyOf(rows.id()), key -> new ArrayList<>());
        Predicate<SegmentEvents> alike = form -> form.segment().id().equals(rows.id())
                && form.segment().columns().equals(rows.columns());
        if (known.stream().noneMatch(alike)) {
            known.add(new SegmentEvents(rows));
        }
        known.stream().filter(alike).forEach(form -> form.add(rows, values));
    }

    /** A column may have been given another type while it held only NULL. */
    private Optional<StoredColumn> valuesOf(Column column, Segment segment) {
        StoredColumn stored = segment.column(column.id());
        if (stored == null || holds(column.type(), stored.type())) {
            return Optional.ofNullable(stored);
        } else if (stored.stats().nullCount() == segment.rows()) {
            return Optional.empty();
        }
        throw new GranaryException(
                ErrorCode.DEFINITION_CHANGED,
                "Column %s of %s was given another type after some of these changes"
                        .formatted(column.name(), table.name()));
    }

    private static boolean holds(SqlType type, PhysicalType stored) {
        PhysicalType narrowest = PhysicalType.narrowest(type);
        return narrowest.kind() == stored.kind()
                || (narrowest.isExactNumber() && stored.isExactNumber())
                || (type.isDatetime() && (stored.equals(PhysicalType.DATE) || stored.equals(PhysicalType.TIMESTAMP)));
    }
}
