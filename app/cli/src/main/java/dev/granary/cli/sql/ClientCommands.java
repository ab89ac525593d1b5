package dev.granary.cli.sql;

import dev.granary.cli.terminal.Output;
import dev.granary.cli.terminal.Text;
import dev.granary.client.ResultListener;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The commands of SQL*Plus that scripts rely on. Each takes one line, and the server never sees it. */
final class ClientCommands {
    /** After SET, these three words begin SQL. */
    static final Pattern START = Pattern.compile("(?i)@|(DEF(INE)?|UNDEF(INE)?|PRO(MPT)?|REM(ARK)?|WHENEVER|EXIT|QUIT"
            + "|STA(RT)?|SPO(OL)?|COL(UMN)?|BRE(AK)?|CL(EAR)?|[TB]TITLE|ACC(EPT)?|COMP(UTE)?|VAR(IABLE)?|PRINT|HOST|CONN(ECT)?"
            + "|SHOW?|TIMI(NG)?|PAUSE|SET(?!\\s+(TRANSACTION|ROLE|CONSTRAINTS?)\\b))(?=[\\s;]|$)");

    /** What only the runner of a script can do. */
    interface Runner {
        /** Runs another script, whose name may count from the folder of the one that is running. */
        void include(Path file, boolean besideRunning);

        void exit(Ending ending);
    }

    private static final Pattern WORD = Pattern.compile("'((?:[^']++|'')*+)'|\"([^\"]*)\"|(\\S+)");
    private static final Pattern NEW_VALUE = Pattern.compile(
            "(?i)\"?([^\\s\"]+)\"?\\s(?:.*\\s)?(?:NEW|OLD)_V(?:AL(?:UE)?)?\\s+(" + Variables.NAME + ")(?:\\s.*)?");
    private static final Pattern WHENEVER =
            Pattern.compile("(?i)(SQL|OS)ERROR\\s+(?:CONTINUE(?:\\s+NONE)?|EXIT\\s*(.*))");

    private static final Pattern DEFINITION = Pattern.compile(
            "(" + Variables.NAME + ")\\s*=\\s*(?:'((?:[^']++|'')*+)'|\"([^\"]*)\"|([^\\s'\"][^\\s]*))", Pattern.DOTALL);
    private static final Pattern ANY_DEFINE = Pattern.compile("(?i)\\bDEF(INE)?\\s");
    /** They shape SQL*Plus's output, and no statement's effect. */
    private static final Pattern DISPLAY_SETTING = Pattern.compile(
            "ECHO|VER(IFY)?|FEED(BACK)?|HEA(D|DING)?|LIN(E|ES|ESIZE)?|PAGES(IZE)?|LONG|TIMI(NG)?|TERM(OUT)?"
                    + "|TRIMS(POOL)?|SERVEROUT(PUT)?|SQLBL(ANKLINES)?"
                    + "|TI(ME)?|TAB|TRIM(OUT)?|WRAP|NUM(WIDTH)?|NEWP(AGE)?|ARRAY(SIZE)?|LONGC(HUNKSIZE)?");

    private static final Pattern ALWAYS_OFF = Pattern.compile("AUTO(COMMIT)?|AUTOT(RACE)?|ESC(APE)?|PAU(SE)?");

    private final Variables variables;
    private final Consumer<String> notes;
    private final Output output;
    private final Map<String, String> variablesByColumn = new HashMap<>();
    private @Nullable Ending onError = Ending.FAILURE;

    ClientCommands(Variables variables, Consumer<String> notes, Output output) {
        this.variables = variables;
        this.notes = notes;
        this.output = output;
    }

    /** How a statement's error ends the script. Empty if the script is to go on. */
    Optional<Ending> onError() {
        return Optional.ofNullable(onError);
    }

    WatchedResults watch(ResultListener listener) {
        return new WatchedResults(listener, this::note, variables, variablesByColumn);
    }

    /** Prints a line on standard error, and in the spool file. */
    void note(String text) {
        notes.accept(text);
        output.lineInCopy(text);
    }

    static boolean isCommand(String text) {
        return START.matcher(text).lookingAt();
    }

    /** Such text may hold a password. */
    static boolean mayDefine(String text) {
        return ANY_DEFINE.matcher(text).find();
    }

    void run(String line, Runner runner) {
        String word = line.startsWith("@") ? (line.startsWith("@@") ? "@@" : "@") : line.split("[\\s;]", 2)[0];
        String rest = line.substring(word.length()).strip();
        String arguments = rest.replaceFirst("\\s*;$", "");
        switch (word.toUpperCase(Locale.ROOT)) {
            case "DEF", "DEFINE" -> define(arguments);
            case "UNDEF", "UNDEFINE" -> undefine(arguments);
            case "PRO", "PROMPT" -> note(Text.printable(variables.substitute(rest)));
            case "SET" -> set(words(arguments));
            case "WHENEVER" -> whenever(arguments);
            case "EXIT", "QUIT" -> runner.exit(Ending.of(variables.substitute(arguments), Ending.SUCCESS));
            case "@", "@@", "STA", "START" -> include(values(arguments), word.equals("@@"), runner);
            case "SPO", "SPOOL" -> spool(values(arguments));
            case "COL", "COLUMN" -> column(alone(arguments));
            case "CL", "CLEAR" -> {
                if (alone(arguments).matches("(?i).*\\bCOL.*")) {
                    variablesByColumn.clear();
                }
            }
            case "BRE", "BREAK", "TTITLE", "BTITLE", "TIMI", "TIMING" -> alone(arguments);
            // Nothing is compiled, so nothing has errors to show.
            case "SHO", "SHOW" ->
                require(
                        alone(arguments).matches("(?i)ERR(ORS?)?(\\s.*)?"),
                        "Of SHOW, only SHOW ERRORS is supported; to list tables, query USER_TABLES");
            case "REM", "REMARK" -> {}
            default ->
                throw new GranaryException(
                        ErrorCode.NOT_SUPPORTED, "SQL*Plus's " + word.toUpperCase(Locale.ROOT) + " is not supported");
        }
    }

    private void whenever(String arguments) {
        Matcher clause = WHENEVER.matcher(arguments);
        require(clause.matches(), "Write WHENEVER SQLERROR CONTINUE, or WHENEVER SQLERROR EXIT and a status");
        Ending ending = clause.group(2) == null ? null : Ending.of(clause.group(2), Ending.FAILURE);
        require(ending == null || !ending.commits(), "A script that ends at an error always rolls back");
        if (clause.group(1).equalsIgnoreCase("SQL")) {
            onError = ending;
        } else {
            require(ending != null, "A file that cannot be read or written always ends a script");
        }
    }

    private void include(List<String> values, boolean besideRunning, Runner runner) {
        require(!values.isEmpty(), "Name a script to run");
        for (int i = 1; i < values.size(); i++) {
            variables.define(Integer.toString(i), values.get(i));
        }
        runner.include(ScriptFiles.named(values.get(0), ".sql"), besideRunning);
    }

    private void spool(List<String> values) {
        String mode = values.size() == 2 ? values.get(1).toUpperCase(Locale.ROOT) : "REPLACE";
        require(
                (values.size() == 1 || values.size() == 2) && mode.matches("CRE(ATE)?|REP(LACE)?|APP(END)?"),
                "Write SPOOL file [CREATE | REPLACE | APPEND], or SPOOL OFF");
        output.copyTo(null);
        if (!values.get(0).matches("(?i)OFF|OUT")) {
            output.copyTo(ScriptFiles.write(
                    ScriptFiles.named(values.get(0), ".lst"),
                    switch (mode.charAt(0)) {
                        case 'C' -> StandardOpenOption.CREATE_NEW;
                        case 'A' -> StandardOpenOption.APPEND;
                        default -> StandardOpenOption.TRUNCATE_EXISTING;
                    }));
        }
    }

    private void column(String arguments) {
        Matcher newValue = NEW_VALUE.matcher(arguments);
        if (newValue.matches()) {
            variablesByColumn.put(newValue.group(1).toUpperCase(Locale.ROOT), newValue.group(2));
        } else if (arguments.matches("(?i)\\S+\\s+CLE(AR)?")) {
            variablesByColumn.remove(words(arguments).get(0));
        }
    }

    /** The words of a command, without their quotes and with their variables replaced. */
    private List<String> values(String arguments) {
        return WORD.matcher(alone(arguments))
                .results()
                .map(word -> word.group(1) != null
                        ? word.group(1).replace("''", "'")
                        : word.group(word.group(2) != null ? 2 : 3))
                .map(variables::substitute)
                .toList();
    }

    /** A statement after the command on its line would be lost. */
    private static String alone(String arguments) {
        require(
                WORD.matcher(arguments)
                        .results()
                        .noneMatch(
                                word -> word.group(3) != null && word.group(3).contains(";")),
                "Write this command on a line of its own");
        return arguments;
    }

    /** The line is taken apart before substitution, so that a value may have blanks and quotes. */
    private void define(String arguments) {
        Matcher definition = DEFINITION.matcher(arguments);
        require(
                definition.matches(),
                "Write DEFINE name = value on a line of its own; a value with blanks needs quotes");
        String value = definition.group(2) != null
                ? definition.group(2).replace("''", "'")
                : definition.group(definition.group(3) != null ? 3 : 4);
        variables.define(definition.group(1), variables.substitute(value));
    }

    private void undefine(String arguments) {
        List<String> names = words(arguments);
        require(
                names.stream().allMatch(name -> name.matches(Variables.NAME)),
                "Write UNDEFINE and the names on a line of their own");
        names.forEach(variables::undefine);
    }

    private void set(List<String> words) {
        for (int i = 0; i < words.size(); i += 2) {
            String name = words.get(i);
            require(
                    i + 1 < words.size() && !words.get(i + 1).contains(";"),
                    "Write SET name value on a line of its own");
            if (name.matches("DEF(INE)?|SCAN")) {
                setSign(words.get(i + 1).replaceFirst("^(['\"])(.)\\1$", "$2"));
            } else if (ALWAYS_OFF.matcher(name).matches()) {
                require(words.get(i + 1).equals("OFF"), "SET " + name + " can only be OFF");
            } else {
                // SERVEROUTPUT ON may be followed by SIZE n and FORMAT f.
                require(
                        DISPLAY_SETTING.matcher(name).matches() || (i > 0 && name.matches("SIZE|FOR(MAT)?")),
                        "SET " + name + " is not supported");
            }
        }
    }

    private void setSign(String value) {
        require(value.matches("ON|OFF|[\\p{Punct}&&[^_.'\"]]"), "SET DEFINE takes ON, OFF or one sign such as ^");
        variables.markWith(value.equals("OFF") ? null : value.equals("ON") ? Variables.USUAL_SIGN : value);
    }

    private static List<String> words(String arguments) {
        return List.of(arguments.toUpperCase(Locale.ROOT).split("\\s+", -1));
    }

    private static void require(boolean holds, String message) {
        if (!holds) {
            throw new GranaryException(ErrorCode.SYNTAX_ERROR, message);
        }
    }
}
