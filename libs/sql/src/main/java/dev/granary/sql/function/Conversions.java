package dev.granary.sql.function;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.format.NumberText;
import dev.granary.model.fragment.JavaFunction;
import dev.granary.model.type.Datum;
import dev.granary.model.type.PhysicalType;
import dev.granary.model.type.SqlType;
import dev.granary.model.type.Width;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Meaning;
import dev.granary.sql.algebra.Types;
import dev.granary.sql.code.Call;
import dev.granary.sql.code.Code;
import dev.granary.sql.code.Literals;
import dev.granary.sql.code.Primitive;
import dev.granary.sql.code.Widths;
import dev.granary.sql.session.DateSettings;
import dev.granary.sql.session.SessionSettings;
import dev.granary.sql.spatial.SpatialFunctions;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/** Oracle's implicit conversions between families of types, and CAST. */
public final class Conversions {
    /** What text or a double becomes as a NUMBER, when nothing says how many decimals it has. */
    static final PhysicalType UNKNOWN_NUMBER = PhysicalType.wideDecimal(Widths.KEPT_DECIMALS);

    private static final Primitive TO_NUMBER = new Primitive("TO_NUMBER", call -> {
        PhysicalType type = call.type().isBareNumber()
                ? UNKNOWN_NUMBER
                : PhysicalType.wideDecimal(Math.max(call.type().scale(), 0));
        if (call.get(0).constant() instanceof Datum.Text text) {
            try {
                return Literals.of(NumberText.parse(text.value()));
            } catch (GranaryException notANumber) {
                // A CASE may keep the query from ever needing it.
                return Code.of(
                        "CAST(" + Code.raise(notANumber.code(), Objects.requireNonNull(notANumber.getMessage()))
                                + " AS INTEGER)",
                        PhysicalType.INT32);
            }
        }
        return call.java(
                switch (call.get(0).type().kind()) {
                    case FLOAT -> JavaFunction.NUMBER_OF_FLOAT;
                    case DOUBLE -> JavaFunction.NUMBER_OF_DOUBLE;
                    default -> JavaFunction.NUMBER_OF_TEXT;
                },
                type);
    });

    private static final Primitive TO_FLOATING = new Primitive("TO_FLOATING", call -> {
        PhysicalType type = PhysicalType.narrowest(call.type());
        Code value = call.get(0);
        BigDecimal constant = value.number();
        if (constant != null) {
            return Literals.of(new Datum.Real(constant.doubleValue()), call.type());
        }
        // The engine's own cast from a wide decimal is not always the nearest double.
        return switch (value.type().kind()) {
            case TEXT ->
                call.java(JavaFunction.DOUBLE_OF_TEXT, PhysicalType.DOUBLE).as(type);
            case DECIMAL38 ->
                Code.of("CAST(" + value.text() + " AS VARCHAR)", PhysicalType.TEXT)
                        .as(type);
            default -> value.as(type);
        };
    });

    /** With no zero before its point or at its end. */
    private static final String SHORT_DECIMAL = "CASE WHEN $0 = 0 THEN '0' WHEN abs($0) < 1"
            + " THEN replace(rtrim(CAST($0 AS VARCHAR), '0'), '0.', '.') ELSE rtrim(rtrim(CAST($0 AS VARCHAR), '0'), '.') END";

    private static final Primitive TO_TEXT =
            new Primitive("TO_CHAR", call -> switch (call.get(0).type().kind()) {
                case INT32, INT64 -> Code.of("CAST(" + call.get(0).text() + " AS VARCHAR)", PhysicalType.TEXT);
                case FLOAT -> call.java(JavaFunction.TEXT_OF_FLOAT, PhysicalType.TEXT);
                case DOUBLE -> call.java(JavaFunction.TEXT_OF_DOUBLE, PhysicalType.TEXT);
                case BYTES -> Code.of("hex(" + call.get(0).text() + ")", PhysicalType.TEXT);
                case BOOLEAN -> Code.of("upper(CAST(" + call.get(0).text() + " AS VARCHAR))", PhysicalType.TEXT);
                case DECIMAL18 ->
                    Code.of(
                            Code.fill(call.get(0).scale() > 0 ? SHORT_DECIMAL : "CAST($0 AS VARCHAR)", call.get(0)),
                            PhysicalType.TEXT);
                default -> call.java(JavaFunction.TEXT_OF_NUMBER, PhysicalType.TEXT);
            });

    private static final Primitive TO_BYTES = new Primitive("HEXTORAW", call -> {
        Code hex = call.get(0)
                .failWhen(
                        "NOT regexp_full_match($0, '[0-9A-Fa-f]+')",
                        ErrorCode.INVALID_ARGUMENT,
                        "RAW text must be hexadecimal digits");
        return Code.of("from_hex(" + hex.text() + ")", PhysicalType.BYTES);
    });

    private static final Primitive PARSE_DATE =
            new Primitive("PARSE_DATE", call -> call.java(JavaFunction.PARSE_DATE, PhysicalType.TIMESTAMP));
    private static final Primitive PARSE_ISO_OR_DATE =
            new Primitive("TO_DATE", call -> call.java(JavaFunction.PARSE_ISO_OR_DATE, PhysicalType.TIMESTAMP));

    private static final Primitive NULL_OF_TYPE = new Primitive("NULL", call -> Literals.of(Datum.NULL, call.type()));

    private static final Primitive CAST = new Primitive("CAST", Conversions::emitCast);

    /** Changes only the logical type, to one that holds every value as it is. */
    public static final Primitive WIDEN = new Primitive("WIDEN", call -> call.maybeEmpty(0));

    private final SessionSettings settings;

    public Conversions(SessionSettings settings) {
        this.settings = settings;
    }

    /** To the target's family, leaving precision, scale and length as they are. */
    public RexNode toFamilyOf(RexNode value, SqlType target) {
        SqlType source = Types.of(value);
        if (Expressions.isUntyped(value) && Expressions.contains(value, Meaning.Aggregated.class)) {
            // Dropping the aggregate would leave the query with a row for each row rather than for each group.
            return Expressions.call(NULL_OF_TYPE, target, value);
        } else if (Expressions.isUntyped(value) || (Expressions.isNull(value) && sameFamily(source, target))) {
            return Expressions.constant(Datum.NULL, target);
        } else if (target.kind() == SqlType.Kind.NUMBER && (source.isText() || source.isFloating())) {
            return Expressions.call(TO_NUMBER, target, value);
        } else if (target.isFloating() && (source.isText() || source.isNumeric())) {
            return source.equals(target) ? value : Expressions.call(TO_FLOATING, target, value);
        } else if (target.isText() && (source.isDatetime() || source.isZoned())) {
            return DateFormatting.format(this, value, Expressions.text(formatOf(source)));
        } else if (target.isText() && source.isInterval()) {
            return Intervals.toText(value);
        } else if (target.isInterval() && source.isText()) {
            return Intervals.ofText(value, target);
        } else if (target.isZoned() && source.isText()) {
            return TimeZones.parse(this, value, Expressions.text(formatOf(target)));
        } else if (target.isZoned() && source.isDatetime()) {
            return TimeZones.ofLocal(value, TimeZones.sessionZone(this));
        } else if (target.isDatetime() && source.isZoned()) {
            return TimeZones.local(value);
        } else if (target.isGeometry() && (source.isText() || source.isGeometry())) {
            return SpatialFunctions.convert(value, target);
        } else if (target.isText() && source.isGeometry()) {
            return Expressions.call(WIDEN, SqlType.CLOB, value);
        } else if (target.isText()) {
            return source.isText() ? value : Expressions.call(TO_TEXT, SqlType.TEXT, value);
        } else if (target.isDatetime() && source.isText()) {
            // No ISO 8601 text fits Oracle's default formats, so reading it changes no answer that Oracle gives.
            boolean byDefault = formatOf(target).equals(DateSettings.DEFAULT.formatOf(target));
            RexNode parsed =
                    parseDate(byDefault ? PARSE_ISO_OR_DATE : PARSE_DATE, value, Expressions.text(formatOf(target)));
            return target.equals(SqlType.DATE) ? cast(parsed, target) : parsed;
        } else if (target.isBinary() && source.isText()) {
            return Expressions.call(TO_BYTES, SqlType.of(SqlType.Kind.RAW, SqlType.MAX_TEXT_LENGTH), value);
        } else if (sameFamily(source, target)) {
            return value;
        }
        throw mismatch(target, source);
    }

    public RexNode cast(RexNode value, SqlType target) {
        RexNode converted = toFamilyOf(value, target);
        if (target.isZoned()) {
            return TimeZones.withUtc(
                    converted,
                    cast(TimeZones.comparable(converted), SqlType.of(SqlType.Kind.TIMESTAMP, target.size())));
        } else if (target.isText() && target.size() > 0 && !Types.of(value).isText()) {
            converted = Expressions.call(
                    new Primitive(
                            "WITHIN " + target,
                            call -> call.get(0)
                                    .failWhen(
                                            "length($0) > " + target.size(),
                                            ErrorCode.VALUE_TOO_LONG,
                                            "The value is too long for " + target)),
                    SqlType.TEXT,
                    converted);
        }
        // Text that was just converted has the target's type, but has not been held to its precision.
        boolean done = Types.of(converted).equals(target) && !Expressions.is(converted, TO_NUMBER);
        return done ? converted : Expressions.call(CAST, target, converted);
    }

    /** To exactly this type, which must be a {@link #commonType} of the value's. */
    public RexNode widen(RexNode value, SqlType target) {
        RexNode converted = toFamilyOf(value, target);
        return Types.of(converted).equals(target) ? converted : Expressions.call(WIDEN, target, converted);
    }

    /** As a client gets it. Results have no type for an interval, a geometry or a time with a zone, so those become text. */
    public RexNode toResult(RexNode value) {
        if (Types.of(value).isZoned()) {
            String fraction = Types.of(value).size() == 0 ? "" : ".FF";
            return TimeZones.format(value, Expressions.text("YYYY-MM-DD\"T\"HH24:MI:SS" + fraction + "TZH:TZM"));
        }
        return Types.of(value).isInterval() || Types.of(value).isGeometry() ? toText(value) : value;
    }

    SessionSettings settings() {
        return settings;
    }

    public RexNode toText(RexNode value) {
        return toFamilyOf(value, SqlType.TEXT);
    }

    public RexNode toExact(RexNode value) {
        return toFamilyOf(value, SqlType.NUMBER);
    }

    public RexNode toNumeric(RexNode value) {
        return Types.of(value).isNumeric() ? value : toExact(value);
    }

    public RexNode toDatetime(RexNode value) {
        return Types.of(value).isDatetime() ? value : toFamilyOf(value, SqlType.DATE);
    }

    public RexNode toCondition(RexNode value) {
        if (!Expressions.isUntyped(value) && !Types.of(value).equals(SqlType.BOOLEAN)) {
            throw new GranaryException(
                    ErrorCode.TYPE_MISMATCH,
                    "Expected a condition, but this is a " + Types.of(value).kind());
        }
        return toFamilyOf(value, SqlType.BOOLEAN);
    }

    /** A NULL bind value may be meant as a date or as a number, so the result of what takes either has no type. */
    static Optional<RexNode> nullOfEitherType(List<RexNode> operands) {
        boolean unknown = operands.stream()
                .anyMatch(
                        value -> Expressions.isUntyped(value) && Expressions.contains(value, Meaning.Parameter.class));
        return unknown && operands.stream().noneMatch(value -> Types.of(value).isInterval())
                ? Optional.of(Expressions.call(NULL_OF_TYPE, Expressions.UNTYPED, operands))
                : Optional.empty();
    }

    List<RexNode> toSameNumeric(List<RexNode> values) {
        SqlType type = numericType(values);
        return values.stream().map(value -> toFamilyOf(value, type)).toList();
    }

    RexNode parseDate(RexNode text, RexNode format) {
        return parseDate(PARSE_DATE, text, format);
    }

    /** BINARY_DOUBLE outranks BINARY_FLOAT, which outranks NUMBER. */
    static SqlType numericType(List<RexNode> values) {
        List<SqlType> types = values.stream().map(Types::of).toList();
        if (types.contains(SqlType.BINARY_DOUBLE)) {
            return SqlType.BINARY_DOUBLE;
        }
        return types.contains(SqlType.BINARY_FLOAT) ? SqlType.BINARY_FLOAT : SqlType.NUMBER;
    }

    /** The type that holds all the values, which must be of one family. */
    public static SqlType commonType(List<RexNode> values) {
        List<SqlType> types = values.stream()
                .filter(value -> !Expressions.isUntyped(value))
                .map(Types::of)
                .distinct()
                .toList();
        if (types.size() <= 1) {
            return types.isEmpty() ? Types.of(values.get(0)) : types.get(0);
        }
        SqlType first = types.get(0);
        for (SqlType type : types) {
            if (!sameFamily(first, type)) {
                throw mismatch(first, type);
            }
        }
        int size = types.stream().mapToInt(SqlType::size).max().orElseThrow();
        if (first.isNumeric()) {
            return numericType(values);
        } else if (first.isDatetime() || first.isZoned()) {
            return SqlType.of(
                    types.stream().anyMatch(SqlType::isZoned) ? TimeZones.ZONED.kind() : SqlType.Kind.TIMESTAMP, size);
        } else if (first.isInterval()) {
            return new SqlType(
                    first.kind(),
                    size,
                    types.stream().mapToInt(SqlType::scale).max().orElseThrow(),
                    false);
        } else if (first.isGeometry()) {
            return SqlType.GEOMETRY;
        } else if (first.isBinary()) {
            return types.contains(SqlType.BLOB) ? SqlType.BLOB : SqlType.of(SqlType.Kind.RAW, size);
        }
        return types.contains(SqlType.CLOB)
                ? SqlType.CLOB
                : new SqlType(SqlType.Kind.VARCHAR2, size, 0, types.stream().anyMatch(SqlType::countsCharacters));
    }

    /** Whether it reads a date from text, and so is given the time only for parts that its format lacks. */
    public static boolean parsesDate(RexNode expression) {
        return Expressions.is(expression, PARSE_DATE) || Expressions.is(expression, PARSE_ISO_OR_DATE);
    }

    private static RexNode parseDate(Primitive parser, RexNode text, RexNode format) {
        if (Expressions.constantValue(text) instanceof Datum.Text written
                && Expressions.constantValue(format) instanceof Datum.Text model) {
            // Text that names its own century and month reads the same at any time, so its plan can be used again.
            JavaFunction reader = parser.equals(PARSE_DATE) ? JavaFunction.PARSE_DATE : JavaFunction.PARSE_ISO_OR_DATE;
            Datum first = readAt(reader, written, model, LocalDateTime.of(2000, 1, 1, 0, 0));
            if (first != null && first.equals(readAt(reader, written, model, LocalDateTime.of(3112, 8, 1, 0, 0)))) {
                return Expressions.constant(first, SqlType.TIMESTAMP);
            }
        }
        return Expressions.call(parser, SqlType.TIMESTAMP, text, format, Expressions.now());
    }

    /** Null for text that cannot be read, which fails only if a row needs it. */
    private static @Nullable Datum readAt(JavaFunction reader, Datum.Text text, Datum.Text model, LocalDateTime now) {
        try {
            return reader.apply(new Object[] {text.value(), model.value(), now}, 0) instanceof LocalDateTime moment
                    ? new Datum.Moment(moment)
                    : null;
        } catch (GranaryException unreadable) {
            return null;
        }
    }

    private String formatOf(SqlType type) {
        return settings.dates().formatOf(type);
    }

    private static boolean sameFamily(SqlType left, SqlType right) {
        return (left.isNumeric() && right.isNumeric())
                || (left.isText() && right.isText())
                || ((left.isDatetime() || left.isZoned()) && (right.isDatetime() || right.isZoned()))
                || (left.isBinary() && right.isBinary())
                || left.kind() == right.kind();
    }

    private static GranaryException mismatch(SqlType expected, SqlType found) {
        return new GranaryException(
                ErrorCode.TYPE_MISMATCH, "Expected a " + expected.kind() + ", but this is a " + found.kind());
    }

    private static Code emitCast(Call call) {
        SqlType type = call.type();
        Code value = call.get(0);
        return switch (type.kind()) {
            case NUMBER ->
                type.isBareNumber() ? value : withinPrecision(NumberFunctions.round(call, value, type.scale()), type);
            case DATE -> DateArithmetic.wholeSeconds(value);
            case TIMESTAMP -> roundFraction(value.as(PhysicalType.TIMESTAMP), type.size());
            case CHAR, VARCHAR2 ->
                call.java(
                        type.kind() == SqlType.Kind.CHAR ? JavaFunction.CAST_TO_CHAR : JavaFunction.CAST_TO_VARCHAR2,
                        Width.of(PhysicalType.TEXT),
                        value,
                        Literals.of(BigDecimal.valueOf(type.size())),
                        Literals.of(type.countsCharacters() ? BigDecimal.ONE : BigDecimal.ZERO));
            case RAW -> Code.of(value.text() + "[1:" + type.size() + "]", PhysicalType.BYTES);
            case INTERVAL_YEAR_TO_MONTH, INTERVAL_DAY_TO_SECOND -> Intervals.fitted(value, type);
            case BINARY_FLOAT, BINARY_DOUBLE, CLOB, BLOB, BOOLEAN, SDO_GEOMETRY, TIMESTAMP_WITH_TIME_ZONE -> value;
        };
    }

    private static Code withinPrecision(Code value, SqlType type) {
        BigDecimal limit = BigDecimal.ONE.scaleByPowerOfTen(type.size() - type.scale());
        if (value.magnitude().compareTo(limit) < 0) {
            return value;
        }
        Code checked = value.failWhen(
                "abs($0) >= " + Literals.of(limit).as(value.type()).text(),
                ErrorCode.PRECISION_EXCEEDED,
                "The value is too large for " + type);
        return Code.of(checked.text(), new Width(value.type(), limit));
    }

    private static Code roundFraction(Code moment, int digits) {
        if (digits == SqlType.MAX_FRACTION_DIGITS) {
            return moment;
        }
        long step = BigInteger.TEN.pow(SqlType.MAX_FRACTION_DIGITS - digits).longValueExact();
        String template = "(date_trunc('second', $0) + to_microseconds((microsecond($0) %% 1000000 + %d) // %d * %d))";
        return DateArithmetic.inRange(
                Code.of(Code.fill(template.formatted(step / 2, step, step), moment), PhysicalType.TIMESTAMP));
    }
}
