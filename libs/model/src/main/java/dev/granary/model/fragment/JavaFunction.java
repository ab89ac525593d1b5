package dev.granary.model.fragment;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.format.DateFormatModel;
import dev.granary.model.format.IntervalText;
import dev.granary.model.format.NumberFormatModel;
import dev.granary.model.format.NumberText;
import dev.granary.model.format.Regexp;
import dev.granary.model.format.Zones;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDateTime;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The functions that the engine cannot compute with Oracle's meaning, and so calls back into Java for.
 *
 * <p>Exact numbers arrive as {@link BigDecimal}, floating ones as {@link Double}, text as {@link String}, and dates and
 * timestamps as {@link LocalDateTime}. If an argument is NULL, so is the result, and the function is not called. The
 * engine rounds an exact result to the result type's scale, half away from zero, and reports one that does not fit.
 */
public enum JavaFunction {
    DIVIDE((a, scale) -> ExactMath.divide(number(a[0]), number(a[1]), scale)),
    MULTIPLY((a, scale) -> number(a[0]).multiply(number(a[1]))),
    POWER((a, scale) -> ExactMath.power(number(a[0]), number(a[1]))),
    ROUND((a, scale) -> ExactMath.round(number(a[0]), whole(a[1]), RoundingMode.HALF_UP)),
    TRUNC((a, scale) -> ExactMath.round(number(a[0]), whole(a[1]), RoundingMode.DOWN)),
    APPROXIMATE((a, scale) -> ExactMath.approximate((Double) a[0])),
    MONTHS_BETWEEN((a, scale) -> ExactMath.monthsBetween(moment(a[0]), moment(a[1]), scale)),

    NUMBER_OF_TEXT((a, scale) -> NumberText.parse(text(a[0]))),
    NUMBER_OF_DOUBLE((a, scale) -> ExactMath.shortest((Double) a[0], false)),
    NUMBER_OF_FLOAT((a, scale) -> ExactMath.shortest((Double) a[0], true)),
    DOUBLE_OF_TEXT((a, scale) -> NumberText.parseDouble(text(a[0]))),
    TEXT_OF_NUMBER((a, scale) -> NumberText.format(number(a[0]))),
    TEXT_OF_DOUBLE((a, scale) -> NumberText.format((double) a[0])),
    TEXT_OF_FLOAT((a, scale) -> NumberText.format(((Double) a[0]).floatValue())),
    FORMAT_NUMBER((a, scale) -> NumberFormatModel.of(text(a[1])).format(number(a[0]))),
    PARSE_NUMBER((a, scale) -> NumberFormatModel.of(text(a[1])).parse(text(a[0]))),
    FORMAT_DATE((a, scale) -> DateFormatModel.of(text(a[1])).format(moment(a[0]), whole(a[2]))),
    PARSE_DATE((a, scale) -> toMicros(parseDate(a))),
    PARSE_ISO_OR_DATE((a, scale) ->
            toMicros(Objects.requireNonNullElseGet(DateFormatModel.parseIso(text(a[0])), () -> parseDate(a)))),

    CAST_TO_CHAR((a, scale) -> TextRules.fit(text(a[0]), whole(a[1]), whole(a[2]) == 1, true)),
    CAST_TO_VARCHAR2((a, scale) -> TextRules.fit(text(a[0]), whole(a[1]), whole(a[2]) == 1, false)),
    CHECK_LIKE_PATTERN((a, scale) -> TextRules.checkLikePattern(text(a[0]), text(a[1]))),
    INITCAP((a, scale) -> TextRules.initcap(text(a[0]))),
    INSTR((a, scale) -> BigDecimal.valueOf(TextRules.instr(text(a[0]), text(a[1]), whole(a[2]), whole(a[3])))),
    ASCII((a, scale) -> TextRules.firstCharacterCode(text(a[0]))),
    CHR((a, scale) -> TextRules.characterOf(number(a[0]))),
    SUBSTRB((a, scale) -> TextRules.substringOfBytes(text(a[0]), whole(a[1]), whole(a[2]))),
    INSTRB((a, scale) -> BigDecimal.valueOf(
            TextRules.instr(TextRules.asBytes(text(a[0])), TextRules.asBytes(text(a[1])), whole(a[2]), whole(a[3])))),
    SOUNDEX((a, scale) -> TextRules.soundex(text(a[0]))),
    REVERSE((a, scale) -> new StringBuilder(text(a[0])).reverse().toString()),
    ASCIISTR((a, scale) -> TextRules.escaped(text(a[0]))),
    UNISTR((a, scale) -> TextRules.unescaped(text(a[0]))),
    JOIN_TRUNCATED((a, scale) -> TextRules.joinTruncated(text(a[0]), text(a[1]), text(a[2]), (Boolean) a[3])),

    // These take the text, the pattern, the match parameter and the position, and then what is their own.
    REGEXP_LIKE((a, scale) -> regexp(a).find()),
    REGEXP_COUNT((a, scale) -> BigDecimal.valueOf(regexp(a).count())),
    REGEXP_SUBSTR((a, scale) -> regexp(a).substring(whole(a[4]), whole(a[5]))),
    REGEXP_INSTR((a, scale) -> BigDecimal.valueOf(regexp(a).position(whole(a[4]), whole(a[5]), whole(a[6])))),
    REGEXP_REPLACE((a, scale) -> text(a[1]).isEmpty() ? a[0] : regexp(a).replace(text(a[4]), whole(a[5]))),

    SQRT((a, scale) -> ExactMath.rootOfRatio(number(a[0]), BigDecimal.ONE, scale)),
    REMAINDER((a, scale) -> a[0] instanceof Double real
            ? (Object) Math.IEEEremainder(real, (Double) a[1])
            : ExactMath.remainder(number(a[0]), number(a[1]))),
    WIDTH_BUCKET((a, scale) -> ExactMath.widthBucket(number(a[0]), number(a[1]), number(a[2]), number(a[3]))),
    STATISTIC((a, scale) -> new Moments(text(a[0])).statistic(text(a[1]), scale)),
    STORED_HEX((a, scale) -> HexFormat.of().formatHex(OracleHash.stored(a[0]))),
    ORA_HASH((a, scale) -> OracleHash.bucket(OracleHash.stored(a[0]), number(a[1]), number(a[2]))),
    ORA_HASH_OF_HEX((a, scale) -> OracleHash.bucket(HexFormat.of().parseHex(text(a[0])), number(a[1]), number(a[2]))),

    WEEKDAY((a, scale) -> BigDecimal.valueOf(DateFormatModel.weekday(text(a[0])))),
    NEW_TIME((a, scale) -> toMicros(Zones.newTime(moment(a[0]), text(a[1]), text(a[2])))),
    MONTHS_OF_TEXT((a, scale) -> IntervalText.months(text(a[0]))),
    SECONDS_OF_TEXT((a, scale) -> IntervalText.seconds(text(a[0]))),
    TEXT_OF_MONTHS((a, scale) -> IntervalText.ofMonths(number(a[0]), whole(a[1]))),
    TEXT_OF_SECONDS((a, scale) -> IntervalText.ofSeconds(number(a[0]), whole(a[1]), whole(a[2]))),

    // A time with a zone is two arguments: the time in UTC, and the zone's name.
    ZONE_NAME((a, scale) -> Zones.name(Zones.of(text(a[0])))),
    UTC_OF_LOCAL((a, scale) -> toMicros(Zones.utc(Zones.ofLocal(moment(a[0]), Zones.of(text(a[1])))))),
    LOCAL_OF_UTC((a, scale) -> toMicros(Zones.ofUtc(moment(a[0]), text(a[1])).toLocalDateTime())),
    FORMAT_ZONED((a, scale) ->
            DateFormatModel.of(text(a[2])).format(Zones.ofUtc(moment(a[0]), text(a[1])), whole(a[3]))),
    PARSE_UTC((a, scale) -> toMicros(Zones.utc(parseZoned(a)))),
    PARSE_ZONE((a, scale) -> Zones.name(parseZoned(a).getZone())),

    GEOMETRY_OF_TEXT((a, scale) -> Libraries.call("PARSE", a)),
    /** The function of a {@link FunctionLibrary} that the last argument names. */
    LIBRARY((a, scale) -> Libraries.call(text(a[a.length - 1]), Arrays.copyOf(a, a.length - 1))),

    /** Whether the conversion that the first argument names can read the others. */
    SUCCEEDS((a, scale) -> succeeds(a));

    private interface Body {
        @Nullable
        Object apply(Object[] arguments, int resultScale);
    }

    @SuppressWarnings("ImmutableEnumChecker") // The bodies are stateless lambdas.
    private final Body body;

    JavaFunction(Body body) {
        this.body = body;
    }

    public @Nullable Object apply(Object[] arguments, int resultScale) {
        return body.apply(arguments, resultScale);
    }

    /** Rounds a fraction of a second to what a TIMESTAMP holds. */
    public static LocalDateTime toMicros(LocalDateTime moment) {
        LocalDateTime rounded = moment.plusNanos(500).truncatedTo(ChronoUnit.MICROS);
        if (rounded.getYear() < 1 || rounded.getYear() > 9999) {
            throw new GranaryException(ErrorCode.DATE_OUT_OF_RANGE, "A date must lie in the years 1 to 9999");
        }
        return rounded;
    }

    private static LocalDateTime parseDate(Object[] arguments) {
        return DateFormatModel.of(text(arguments[1])).parse(text(arguments[0]), moment(arguments[2]));
    }

    private static ZonedDateTime parseZoned(Object[] arguments) {
        return DateFormatModel.of(text(arguments[1]))
                .parse(text(arguments[0]), moment(arguments[2]), text(arguments[3]));
    }

    private static Regexp regexp(Object[] arguments) {
        return new Regexp(text(arguments[0]), text(arguments[1]), text(arguments[2]), whole(arguments[3]));
    }

    private static boolean succeeds(Object[] arguments) {
        try {
            return valueOf(text(arguments[0])).apply(Arrays.copyOfRange(arguments, 1, arguments.length), 0) != null;
        } catch (GranaryException failure) {
            if (failure.code() == ErrorCode.INVALID_FORMAT_MODEL) {
                throw failure;
            }
            return false;
        }
    }

    private static BigDecimal number(Object argument) {
        return (BigDecimal) argument;
    }

    private static int whole(Object argument) {
        return number(argument).intValueExact();
    }

    private static String text(Object argument) {
        return (String) argument;
    }

    private static LocalDateTime moment(Object argument) {
        return (LocalDateTime) argument;
    }
}
