package dev.granary.sql.system;

import dev.granary.model.catalog.ObjectName;
import dev.granary.model.type.Datum;
import dev.granary.model.type.SqlType;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A built-in view: where its rows come from, and how each column is read from a row.
 *
 * @param <R> what stands behind one row
 */
public final class SystemView<R> {
    private static final SqlType TEXT = SqlType.of(SqlType.Kind.VARCHAR2, 4000);

    private record Field<R>(String name, SqlType type, Function<R, Datum> value) {}

    private final String name;
    private final Function<Facts, Stream<R>> rows;
    private final List<Field<R>> fields;

    SystemView(String name, Function<Facts, Stream<R>> rows) {
        this(name, rows, List.of());
    }

    private SystemView(String name, Function<Facts, Stream<R>> rows, List<Field<R>> fields) {
        this.name = name;
        this.rows = rows;
        this.fields = fields;
    }

    SystemView<R> text(String column, Function<R, @Nullable String> value) {
        return with(column, TEXT, value, Datum::of);
    }

    /** A column for each part of a name. */
    SystemView<R> named(String ownerColumn, String nameColumn, Function<R, ObjectName> value) {
        return text(ownerColumn, row -> value.apply(row).schema())
                .text(nameColumn, row -> value.apply(row).name());
    }

    /** For text of any length, which Oracle gives as LONG or CLOB. */
    SystemView<R> longText(String column, Function<R, @Nullable String> value) {
        return with(column, SqlType.CLOB, value, Datum::of);
    }

    SystemView<R> flag(String column, Predicate<R> test, String yes, String no) {
        return text(column, row -> test.test(row) ? yes : no);
    }

    SystemView<R> number(String column, Function<R, @Nullable Number> value) {
        return with(
                column,
                SqlType.NUMBER,
                value,
                number -> number instanceof BigDecimal exact ? new Datum.Decimal(exact) : Datum.of(number.longValue()));
    }

    SystemView<R> real(String column, Function<R, @Nullable Double> value) {
        return with(column, SqlType.BINARY_DOUBLE, value, Datum.Real::new);
    }

    SystemView<R> date(String column, Function<R, @Nullable Instant> value) {
        return with(
                column,
                SqlType.DATE,
                value,
                time -> new Datum.Moment(LocalDateTime.ofEpochSecond(time.getEpochSecond(), 0, ZoneOffset.UTC)));
    }

    /** The same view under another name. */
    SystemView<R> as(String otherName) {
        return new SystemView<>(otherName, rows, fields);
    }

    /** The same columns over rows that hold more, from which further columns can be read. */
    <W> SystemView<W> from(BiFunction<Facts, R, W> widen, Function<W, R> narrow) {
        return new SystemView<>(
                name,
                facts -> rows.apply(facts).map(row -> widen.apply(facts, row)),
                fields.stream()
                        .map(field -> new Field<W>(
                                field.name(), field.type(), field.value().compose(narrow)))
                        .toList());
    }

    /** The USER_ form: only the user's own rows, and without the first column, which says whose they are. */
    SystemView<R> own(String otherName) {
        Function<R, Datum> owner = fields.get(0).value();
        return new SystemView<>(
                otherName,
                facts -> rows.apply(facts).filter(row -> owner.apply(row).equals(Datum.of(facts.user()))),
                fields.subList(1, fields.size()));
    }

    public List<String> columnNames() {
        return fields.stream().map(Field::name).toList();
    }

    /** Computes only the columns at these positions, for the rows that have the required values. */
    List<Datum[]> read(Facts facts, List<Integer> positions, Map<Integer, Datum> required) {
        List<Field<R>> wanted = positions.stream().map(fields::get).toList();
        return rows.apply(facts)
                .filter(row -> required.entrySet().stream()
                        .allMatch(test ->
                                fields.get(test.getKey()).value().apply(row).equals(test.getValue())))
                .map(row -> {
                    Datum[] values = new Datum[wanted.size()];
                    Arrays.setAll(values, i -> wanted.get(i).value().apply(row));
                    return values;
                })
                .toList();
    }

    List<SqlType> types() {
        return fields.stream().map(Field::type).toList();
    }

    String name() {
        return name;
    }

    private <V> SystemView<R> with(
            String column, SqlType type, Function<R, @Nullable V> value, Function<V, Datum> datum) {
        List<Field<R>> more = new ArrayList<>(fields);
        more.add(new Field<>(column, type, row -> {
            V found = value.apply(row);
            return found == null ? Datum.NULL : datum.apply(found);
        }));
        return new SystemView<>(name, rows, more);
    }
}
