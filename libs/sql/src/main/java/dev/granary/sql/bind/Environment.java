package dev.granary.sql.bind;

import dev.granary.model.catalog.Snapshot;
import dev.granary.model.type.Datum;
import dev.granary.model.type.SqlType;
import dev.granary.sql.link.RemoteTable;
import dev.granary.sql.session.SessionSettings;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What a statement's meaning depends on.
 *
 * @param parameterTypes empty for a NULL
 * @param trusted whether the statement is Granary's own, which no privilege or policy limits
 * @param connection the attributes of USERENV that differ from request to request
 */
public record Environment(
        Snapshot snapshot,
        String user,
        SessionSettings settings,
        List<Optional<SqlType>> parameterTypes,
        RemoteTable.Finder remote,
        boolean trusted,
        Map<String, String> connection) {
    /** Where no database link can be used. */
    public Environment(
            Snapshot snapshot, String user, SessionSettings settings, List<Optional<SqlType>> parameterTypes) {
        this(snapshot, user, settings, parameterTypes, RemoteTable.Finder.NONE, false, Map.of());
    }

    Environment with(SessionSettings otherSettings, List<Optional<SqlType>> otherTypes) {
        return new Environment(snapshot, user, otherSettings, otherTypes, remote, trusted, connection);
    }

    public static List<Optional<SqlType>> typesOf(List<Datum> parameters) {
        return parameters.stream().map(Environment::typeOf).toList();
    }

    private static Optional<SqlType> typeOf(Datum value) {
        if (value instanceof Datum.Decimal) {
            return Optional.of(SqlType.NUMBER);
        } else if (value instanceof Datum.Real) {
            return Optional.of(SqlType.BINARY_DOUBLE);
        } else if (value instanceof Datum.Text) {
            return Optional.of(SqlType.TEXT);
        } else if (value instanceof Datum.Moment moment) {
            return Optional.of(moment.value().equals(moment.value().withNano(0)) ? SqlType.DATE : SqlType.TIMESTAMP);
        } else if (value instanceof Datum.Bytes) {
            return Optional.of(SqlType.BLOB);
        }
        return value instanceof Datum.Bool ? Optional.of(SqlType.BOOLEAN) : Optional.empty();
    }
}
