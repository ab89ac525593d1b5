package dev.granary.coordinator.link;

import dev.granary.coordinator.load.stage.TempFolder;
import dev.granary.coordinator.query.SuppliedRows;
import dev.granary.coordinator.statement.Execution;
import dev.granary.coordinator.system.CursorRows;
import dev.granary.coordinator.system.DatumBatches;
import dev.granary.coordinator.system.RowSpool;
import dev.granary.model.catalog.DatabaseLink;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.security.BuiltIn;
import dev.granary.model.security.Rights;
import dev.granary.model.type.Datum;
import dev.granary.model.type.SqlType;
import dev.granary.model.type.Width;
import dev.granary.sql.link.LinkAddress;
import dev.granary.sql.link.RemoteFilter;
import dev.granary.sql.link.RemoteScan;
import dev.granary.sql.link.RemoteTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The links that one statement uses. Each is opened on first use. */
public final class OpenLinks implements RemoteTable.Finder {
    private static final int MAX_YEAR = 9999;

    private final Function<DatabaseLink, Source> opener;
    private final AllowedHosts hosts;
    private final TempFolder tempFolder;
    private final Map<DatabaseLink, Source> sources = new HashMap<>();

    OpenLinks(Function<DatabaseLink, Source> opener, AllowedHosts hosts, TempFolder tempFolder) {
        this.hosts = hosts;
        this.opener = opener;
        this.tempFolder = tempFolder;
    }

    @Override
    public RemoteTable describe(DatabaseLink link, ObjectName name) {
        return sources.computeIfAbsent(link, opener).describe(name);
    }

    @Override
    public void requireAllowed(LinkAddress address, Rights user) {
        hosts.require(address, user.reaches(BuiltIn.DBA));
    }

    @Override
    public boolean wasUsed() {
        return !sources.isEmpty();
    }

    /** Rows stream from the source, unless a NUMBER has no precision: only its values can tell its width. */
    SuppliedRows prepare(RemoteScan scan, List<Integer> positions, List<String> names, Execution execution) {
        Source source = sources.computeIfAbsent(scan.table().link(), opener);
        List<RemoteTable.Column> columns =
                positions.stream().map(scan.table().columns()::get).toList();
        List<SqlType> types = columns.stream().map(RemoteTable.Column::type).toList();
        RemoteFilter filter = scan.filter(execution.evaluator());
        Width[] widths = types.stream().map(DatumBatches::declaredWidth).toArray(Width[]::new);
        Supplier<DatumBatches.Cursor> checked = () -> {
            DatumBatches.Cursor rows = source.read(scan.table(), columns, filter);
            return () -> {
                execution.cancellation().throwIfCancelled();
                Datum[] row = rows.next();
                for (int i = 0; row != null && i < row.length; i++) {
                    widths[i] = admit(row[i], widths[i], columns.get(i), scan);
                }
                return row;
            };
        };
        if (execution.isOnlyPlanned() || types.stream().noneMatch(SqlType::isBareNumber)) {
            return new CursorRows(names, List.of(widths), checked);
        }
        RowSpool spool = new RowSpool(tempFolder, types);
        execution.closeAtEnd(spool::close);
        spool.fill(sink ->
                Stream.generate(checked.get()::next).takeWhile(Objects::nonNull).forEach(sink));
        return new CursorRows(names, List.of(widths), spool::open);
    }

    /** Returns a width that holds the value, or refuses one that cannot be held exactly. */
    private static Width admit(Datum value, Width width, RemoteTable.Column column, RemoteScan scan) {
        if (value instanceof Datum.Moment moment
                && (moment.value().getYear() < 1 || moment.value().getYear() > MAX_YEAR)) {
            throw new GranaryException(
                    ErrorCode.DATE_OUT_OF_RANGE,
                    "Column %s of %s has a date outside the years 1 to 9999".formatted(column.name(), scan.name()));
        } else if (!(value instanceof Datum.Decimal)) {
            return width;
        }
        Width widened = DatumBatches.widened(width, value);
        if (!widened.equals(width) && !(column.type().isBareNumber() && widened.fits())) {
            throw new GranaryException(
                    ErrorCode.NUMERIC_OVERFLOW,
                    "The values of column %s of %s need more digits than a %s holds; round them in a view at the source"
                            .formatted(column.name(), scan.name(), column.type()));
        }
        return widened;
    }
}
