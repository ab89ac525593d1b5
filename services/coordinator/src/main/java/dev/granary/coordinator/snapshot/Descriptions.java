package dev.granary.coordinator.snapshot;

import com.google.common.base.Suppliers;
import dev.granary.coordinator.statement.Execution;
import dev.granary.model.catalog.CatalogObject;
import dev.granary.model.catalog.ExternalTable;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.StagedFile;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableDescription;
import dev.granary.model.catalog.TableDescription.Figures;
import dev.granary.model.catalog.TableStatistics;
import dev.granary.model.catalog.View;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.security.ObjectPrivilege;
import dev.granary.model.security.Rights;
import dev.granary.model.security.Securable;
import dev.granary.model.segment.Segment;
import dev.granary.model.segment.StoredColumn;
import dev.granary.model.type.Datum;
import dev.granary.model.type.SqlType;
import dev.granary.sql.plan.PhysicalPlan;
import dev.granary.sql.statement.QueryPlan;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells another engine of tables and views: their names, types and statistics. */
public final class Descriptions {
    private Descriptions() {}

    /** The tables and views that a user may read. */
    public static List<ObjectName> readable(Snapshot snapshot, String user) {
        Rights rights = new Rights(snapshot, user);
        return names(snapshot)
                .filter(name -> rights.may(Securable.named(snapshot, name).orElseThrow(), ObjectPrivilege.SELECT))
                .sorted(Comparator.comparing(ObjectName::toString))
                .toList();
    }

    /** The one that has this name in any case, as Trino's names have none. */
    public static ObjectName find(Snapshot snapshot, String user, ObjectName asked) {
        Rights rights = new Rights(snapshot, user);
        List<ObjectName> found = names(snapshot)
                .filter(name -> isAlike(name.name(), asked.name()) && isAlike(name.schema(), asked.schema()))
                .filter(name -> rights.sees(Securable.named(snapshot, name).orElseThrow()))
                .toList();
        if (found.isEmpty()) {
            throw new GranaryException(ErrorCode.TABLE_NOT_FOUND, "Table or view " + asked + " does not exist");
        } else if (found.size() > 1) {
            throw new GranaryException(
                    ErrorCode.NOT_SUPPORTED,
                    "The names " + found + " differ only in case; rename one, or read it through a view");
        }
        return found.get(0);
    }

    /** Describes a name by the query for all of it. */
    public static TableDescription of(ObjectName name, QueryPlan all, Execution execution) {
        Snapshot snapshot = execution.state().snapshot();
        Table table =
                execution.footprint().restricted() ? null : snapshot.table(name).orElse(null);
        List<Segment> segments = table == null ? List.of() : table.segments();
        Supplier<PhysicalPlan> plan =
                Suppliers.memoize(() -> execution.queries().plan(all));
        List<SqlType> types = all.types();
        List<TableDescription.Field> columns = new ArrayList<>();
        for (int i = 0; i < types.size(); i++) {
            SqlType type = types.get(i);
            int columnId =
                    table == null ? 0 : table.definition().columns().get(i).id();
            columns.add(new TableDescription.Field(
                    all.names().get(i),
                    type.kind().name(),
                    type.size(),
                    type.isBareNumber() ? plan.get().resultType(i).scale() : type.scale(),
                    !type.isLob() && !type.isBinary() && !all.isPrinted(i),
                    table == null
                            ? null
                            : figures(segments, columnId, TableStatistics.distinctValues(snapshot, table, columnId))));
        }
        return new TableDescription(
                name.schema(),
                name.name(),
                table == null
                        ? null
                        : segments.stream().mapToLong(Segment::liveRows).sum(),
                columns);
    }

    private static Figures figures(List<Segment> segments, int columnId, long distinct) {
        long rows = 0;
        long nulls = 0;
        DoubleSummaryStatistics bounds = new DoubleSummaryStatistics();
        for (Segment segment : segments) {
            StoredColumn stored = segment.column(columnId);
            rows += segment.rows();
            nulls += stored == null ? segment.rows() : stored.stats().nullCount();
            if (stored != null) {
                DoubleStream.concat(
                                position(stored.stats().min()),
                                position(stored.stats().max()))
                        .forEach(bounds);
            }
        }
        boolean bounded = Double.isFinite(bounds.getMin()) && Double.isFinite(bounds.getMax());
        return new Figures(
                (double) nulls / Math.max(rows, 1),
                distinct,
                bounded ? bounds.getMin() : null,
                bounded ? bounds.getMax() : null);
    }

    private static DoubleStream position(@Nullable Datum bound) {
        if (bound instanceof Datum.Decimal number) {
            return DoubleStream.of(number.value().doubleValue());
        } else if (bound instanceof Datum.Moment moment) {
            return DoubleStream.of(1e6 * (double) moment.value().toEpochSecond(ZoneOffset.UTC));
        }
        return bound instanceof Datum.Real real ? DoubleStream.of(real.value()) : DoubleStream.empty();
    }

    private static Stream<ObjectName> names(Snapshot snapshot) {
        return Stream.concat(
                snapshot.tableIds().keySet().stream()
                        .filter(name -> !name.schema().equals(StagedFile.SCHEMA)),
                snapshot.objects(CatalogObject.Namespace.RELATION, CatalogObject.class)
                        .filter(object -> object instanceof View || object instanceof ExternalTable)
                        .map(CatalogObject::name));
    }

    private static boolean isAlike(String one, String other) {
        return one.toLowerCase(Locale.ROOT).equals(other.toLowerCase(Locale.ROOT));
    }
}
