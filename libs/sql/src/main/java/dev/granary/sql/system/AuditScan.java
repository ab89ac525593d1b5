package dev.granary.sql.system;

import com.google.common.base.Enums;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.security.AuditRecord;
import dev.granary.model.type.Datum;
import dev.granary.model.type.SqlType;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Supplied;
import dev.granary.sql.emit.Evaluator;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;

/** The rows of the audit trail, which are too many to list as those of a {@link SystemView} are. */
public record AuditScan(List<RexNode> conditions) implements Supplied.Origin {
    public static final String NAME = "UNIFIED_AUDIT_TRAIL";

    private static final SqlType TEXT = SqlType.of(SqlType.Kind.VARCHAR2, 4000);
    private static final SqlType WHOLE = new SqlType(SqlType.Kind.NUMBER, 18, 0, false);

    /** A record, and its place in the trail. */
    public record Entry(long id, AuditRecord event) {}

    /** What a query looks for. A name is empty if it may be any. */
    public record Search(long fromMillis, String user, String action, String objectName) {}

    private enum Field {
        ENTRY_ID(WHOLE, entry -> Datum.of(entry.id)),
        EVENT_TIMESTAMP(
                SqlType.TIMESTAMP,
                entry -> new Datum.Moment(
                        LocalDateTime.ofInstant(Instant.ofEpochMilli(entry.event.timeMillis()), ZoneOffset.UTC))),
        DBUSERNAME(TEXT, entry -> Datum.of(entry.event.user())),
        USERHOST(TEXT, entry -> Datum.of(entry.event.address())),
        AUTHENTICATION_TYPE(TEXT, entry -> Datum.of(entry.event.authentication())),
        ACTION_NAME(TEXT, entry -> Datum.of(entry.event.action())),
        OBJECT_SCHEMA(
                TEXT,
                entry -> entry.event.object() == null
                        ? Datum.NULL
                        : Datum.of(entry.event.object().schema())),
        OBJECT_NAME(
                TEXT,
                entry -> entry.event.object() == null
                        ? Datum.NULL
                        : Datum.of(entry.event.object().name())),
        RETURN_CODE(WHOLE, entry -> Datum.of(returnCode(entry.event.error()))),
        ERROR_NAME(TEXT, entry -> Datum.of(entry.event.error())),
        SQL_TEXT(SqlType.CLOB, entry -> Datum.of(entry.event.sql())),
        EVENTS(WHOLE, entry -> Datum.of(entry.event.count()));

        @SuppressWarnings("ImmutableEnumChecker") // A record of constants.
        private final SqlType type;

        @SuppressWarnings("ImmutableEnumChecker") // None has state.
        private final Function<Entry, Datum> value;

        Field(SqlType type, Function<Entry, Datum> value) {
            this.type = type;
            this.value = value;
        }
    }

    public static List<String> columnNames() {
        return Stream.of(Field.values()).map(Field::name).toList();
    }

    public static Datum[] row(Entry entry, List<Integer> positions) {
        Field[] fields = Field.values();
        return positions.stream()
                .map(position -> fields[position].value.apply(entry))
                .toArray(Datum[]::new);
    }

    public Search search(Evaluator evaluator) {
        evaluator.precompute(conditions);
        Map<Field, String> equal = new EnumMap<>(Field.class);
        long from = 0;
        for (RexNode condition : conditions) {
            List<RexNode> operands = Expressions.operands(condition);
            if (operands.size() == 2 && operands.get(0) instanceof RexInputRef column) {
                Datum value = evaluator.known(operands.get(1)).orElse(Datum.NULL);
                if (condition.isA(SqlKind.EQUALS) && value instanceof Datum.Text text) {
                    equal.put(Field.values()[column.getIndex()], text.value());
                } else if (condition.isA(Set.of(SqlKind.GREATER_THAN, SqlKind.GREATER_THAN_OR_EQUAL))
                        && value instanceof Datum.Moment moment) {
                    from = Math.max(
                            from, moment.value().toInstant(ZoneOffset.UTC).toEpochMilli());
                }
            }
        }
        return new Search(
                from,
                equal.getOrDefault(Field.DBUSERNAME, ""),
                equal.getOrDefault(Field.ACTION_NAME, ""),
                equal.getOrDefault(Field.OBJECT_NAME, ""));
    }

    @Override
    public Supplied.Origin testedBy(List<RexNode> tests) {
        return new AuditScan(tests);
    }

    @Override
    public List<SqlType> types() {
        return Stream.of(Field.values()).map(field -> field.type).toList();
    }

    @Override
    public String operation() {
        return "FIXED TABLE FULL";
    }

    @Override
    public String name() {
        return NAME;
    }

    /** An error that Oracle has no number for is -1. */
    private static int returnCode(String error) {
        return error.isEmpty()
                ? 0
                : Enums.getIfPresent(ErrorCode.class, error)
                        .toJavaUtil()
                        .map(ErrorCode::oracleCode)
                        .filter(code -> code != 0)
                        .orElse(-1);
    }
}
