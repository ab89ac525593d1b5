import dev.granary.api.TableFunction;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Takes rows of an id and a list of tags, and gives a row for each tag. */
public class SplitTags implements TableFunction {
    @Override
    public void run(List<Object> arguments, Iterator<Object[]> input, Consumer<Object[]> output) {
        Pattern separator = Pattern.compile((String) arguments.get(0), Pattern.LITERAL);
        while (input.hasNext()) {
            Object[] row = input.next();
            for (String tag : row[1] == null ? new String[0] : separator.split((String) row[1])) {
                output.accept(new Object[] {row[0], tag.strip()});
            }
        }
    }
}
