package dev.granary.coordinator.flight;

import dev.granary.arrow.ArrowTypes;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.type.Datum;
import dev.granary.model.type.PhysicalType;
import dev.granary.model.type.SqlType;
import dev.granary.model.type.Width;
import dev.granary.sql.emit.StageEmitter;
import dev.granary.sql.statement.Signature;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.flight.sql.FlightSqlColumnMetadata;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;

/** SQL types as Flight's clients see them. */
final class Fields {
    /** A double keeps every number of this many digits. */
    private static final int DOUBLE_DIGITS = 15;

    private static final double EXACT_WHOLE_LIMIT = 0x1p53;

    private Fields() {}

    /** Before a query runs, the scale of a NUMBER that declares none is not known. */
    static Field column(String name, SqlType type) {
        return column(
                name,
                type,
                ArrowTypes.arrowType(
                        StageEmitter.declared(type, Width.empty(type).type())),
                true);
    }

    static Field column(String name, SqlType type, ArrowType arrow, boolean nullable) {
        FlightSqlColumnMetadata.Builder known = new FlightSqlColumnMetadata.Builder().typeName(type.toString());
        if (type.size() > 0) {
            known.precision(type.size());
        }
        if (type.kind() == SqlType.Kind.NUMBER && !type.isBareNumber()) {
            known.scale(type.scale());
        }
        return new Field(
                name, new FieldType(nullable, arrow, null, known.build().getMetadataMap()), List.of());
    }

    static Schema columns(Signature statement) {
        return new Schema(IntStream.range(0, statement.names().size())
                .mapToObj(
                        i -> column(statement.names().get(i), statement.types().get(i)))
                .toList());
    }

    /**
     * The stock JDBC driver converts nothing: it puts milliseconds in any timestamp, cuts a fraction off for an integer, and
     * takes for a decimal only a BigDecimal of just that scale. A double takes any number, and shows when it may not be exact.
     */
    static Schema parameters(Signature statement) {
        List<Field> fields = new ArrayList<>();
        for (SqlType type : statement.parameters()) {
            String name = Integer.toString(fields.size() + 1);
            if (type.isDatetime()) {
                fields.add(Field.nullable(name, new ArrowType.Timestamp(TimeUnit.MILLISECOND, null)));
            } else {
                fields.add(travelsAsDouble(type) ? ArrowTypes.field(name, PhysicalType.DOUBLE) : column(name, type));
            }
        }
        return new Schema(fields);
    }

    /** A value as it arrived for a parameter of a type. */
    static Datum parameter(Datum value, SqlType type) {
        if (value instanceof Datum.Moment moment) {
            return new Datum.Moment(moment.value().truncatedTo(ChronoUnit.MICROS));
        }
        if (!(value instanceof Datum.Real real) || !travelsAsDouble(type) || !Double.isFinite(real.value())) {
            return value;
        }
        BigDecimal number = BigDecimal.valueOf(real.value()).round(new MathContext(DOUBLE_DIGITS));
        // From 2^53 on, whole numbers that differ have the same double.
        if (number.doubleValue() == real.value() && Math.abs(real.value()) < EXACT_WHOLE_LIMIT) {
            return new Datum.Decimal(number);
        } else if (real.value() == Math.rint(real.value()) && Math.abs(real.value()) < EXACT_WHOLE_LIMIT) {
            return Datum.of((long) real.value());
        } else if (!isShort(type)) {
            throw new GranaryException(
                    ErrorCode.NUMERIC_OVERFLOW,
                    "A parameter came as a double, and has more than %d digits, so it may not be exact; write TO_NUMBER(?) and send it as text"
                            .formatted(DOUBLE_DIGITS));
        }
        return new Datum.Decimal(BigDecimal.valueOf(real.value()));
    }

    private static boolean travelsAsDouble(SqlType type) {
        return type.kind() == SqlType.Kind.NUMBER && (type.isBareNumber() || type.scale() <= 0 || isShort(type));
    }

    private static boolean isShort(SqlType number) {
        return !number.isBareNumber() && number.size() - Math.min(number.scale(), 0) <= DOUBLE_DIGITS;
    }
}
