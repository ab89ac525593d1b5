package dev.granary.coordinator.statement;

import dev.granary.coordinator.session.Session;
import dev.granary.model.error.Cancellation;
import dev.granary.model.type.Datum;
import dev.granary.sql.parse.SqlText;
import java.util.List;

/** Runs one SQL statement in a session. DDL commits before and after itself; other writes stay in the transaction. */
public interface Statements {
    /**
     * One statement to run.
     *
     * @param parameters for {@code :name} and {@code ?}, in order of first appearance
     * @param declaredTypes whether the rows' Arrow types must follow from the SQL types rather than be the narrowest
     */
    record Request(SqlText text, List<Datum> parameters, boolean declaredTypes, Cancellation cancellation) {}

    /** A statement that fails leaves the transaction as it was. The caller closes the result. */
    StatementResult run(Session session, Request request);

    /** Whether the rows that a query once gave the session's user may be given again. */
    boolean mayRepeat(Session session, Request request);
}
