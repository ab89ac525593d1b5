package dev.granary.coordinator.mview;

import dev.granary.coordinator.statement.Execution;
import dev.granary.model.catalog.MaterializedView;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.type.Datum;
import dev.granary.sql.advisor.Advice;
import dev.granary.sql.advisor.Advisor;
import dev.granary.sql.mview.StoredView;
import dev.granary.sql.parse.SqlParser;
import dev.granary.sql.statement.QueryPlan;
import dev.granary.sql.system.Activity;
import dev.granary.sql.system.Facts;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** For one statement, what the dictionary shows of materialized views, and the advice for the statements in V$SQL. */
public record Summaries(MaterializedViews views, Activity activity, Execution execution, String user)
        implements Facts.Summaries {
    @Override
    public Optional<StoredView> stored(MaterializedView view) {
        try {
            return views.stored(view, execution);
        } catch (GranaryException failure) {
            if (failure.code() != ErrorCode.LINK_UNREACHABLE) {
                throw failure;
            }
            return Optional.empty();
        }
    }

    @Override
    public List<Advice> advice() {
        if (!user.equals(execution.session().user())) {
            return List.of();
        }
        List<Activity.SqlTotals> recorded = activity.statements().stream()
                .filter(sql -> sql.user().equals(user) && sql.bytesEligible() > 0)
                .sorted(Comparator.comparing(Activity.SqlTotals::text))
                .toList();
        int parameters = recorded.stream()
                .mapToInt(sql -> SqlParser.parameterCount(sql.text()))
                .max()
                .orElse(0);
        Execution unbound = execution.withParameters(Collections.nCopies(parameters, Datum.NULL));
        Advisor advisor = new Advisor(MaterializedViews.contextOf(unbound));
        for (Activity.SqlTotals sql : recorded) {
            try {
                QueryPlan query = execution.binder().withoutValues(sql.text());
                if (!views.rewriter(unbound).tryOn(query)) {
                    advisor.add(query, sql.micros());
                }
            } catch (GranaryException failure) {
                // It is no query, its text was cut, or its tables or links have gone.
                if (failure.code() == ErrorCode.CANCELLED) {
                    throw failure;
                }
            }
        }
        return advisor.advise(user);
    }
}
