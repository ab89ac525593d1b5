package dev.granary.model.fragment;

import java.util.List;

/** Rows whose maker says what each of its steps took. */
public interface Profiled {
    /** Known once the rows have ended, each before those below it. Empty unless the fragment has {@link Fragment.Profile}. */
    List<Operator> operators();
}
