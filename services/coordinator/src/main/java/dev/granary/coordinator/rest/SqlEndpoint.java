package dev.granary.coordinator.rest;

import com.google.common.base.Suppliers;
import dev.granary.coordinator.auth.Caller;
import dev.granary.coordinator.session.Session;
import dev.granary.coordinator.statement.StatementResult;
import dev.granary.coordinator.statement.Statements;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.sql.parse.Script;
import dev.granary.sql.parse.SqlText;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** {@code POST /v1/sql}. */
public final class SqlEndpoint {
    private record Statement(Statements statements, Statements.Request request) implements RequestRunner.Step {
        @Override
        public StatementResult start(Session session) {
            return statements.run(session, request);
        }

        @Override
        public boolean mayRepeat(Session session) {
            return statements.mayRepeat(session, request);
        }

        @Override
        public GranaryException locate(GranaryException error) {
            return request.text().locate(error);
        }
    }

    private final Statements statements;
    private final RequestRunner runner;

    public SqlEndpoint(Statements statements, RequestRunner runner) {
        this.statements = statements;
        this.runner = runner;
    }

    void serve(Exchange exchange, Caller caller) throws IOException {
        Format format = Format.choose(exchange.context().parsedHeaders().accept());
        boolean forSpreadsheet = isForSpreadsheet(exchange.queryParameters());
        SqlBody body = SqlBody.read(exchange);
        List<SqlText> script = Script.split(body.sql());
        if (script.isEmpty()) {
            throw invalid("The request holds no SQL statement");
        } else if (script.size() > 1 && format != Format.JSON) {
            throw invalid("A CSV or Arrow response holds one result, but the request has %d statements"
                    .formatted(script.size()));
        } else if (script.size() > 1 && !body.parameters().isEmpty()) {
            throw invalid(
                    "A request with parameters holds one statement, but this one has %d".formatted(script.size()));
        }
        List<Statement> steps = script.stream()
                .map(text -> new Statement(
                        statements,
                        new Statements.Request(
                                text, body.parameters(), format == Format.ARROW, exchange.cancellation())))
                .toList();
        runner.run(
                exchange,
                caller,
                steps,
                Suppliers.memoize(body::fingerprint),
                exchange.results(format, forSpreadsheet));
    }

    private static boolean isForSpreadsheet(Map<String, String> query) {
        query.forEach((name, value) -> {
            if (!name.equals("spreadsheet") || !(value.equals("true") || value.equals("false"))) {
                throw invalid("The only query parameter of /v1/sql is spreadsheet, which is true or false");
            }
        });
        return "true".equals(query.get("spreadsheet"));
    }

    private static GranaryException invalid(String message) {
        return new GranaryException(ErrorCode.INVALID_REQUEST, message);
    }
}
