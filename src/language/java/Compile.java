import com.sun.source.util.JavacTask;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.util.ElementFilter;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/**
 * Compiles the source file in the first argument into the jar in the second, whose manifest names the main class.
 * Unlike javac, it lets the public class have any name.
 */
public class Compile {
    private static final List<String> OPTIONS = List.of("-proc:none", "-nowarn", "-Xlint:none", "-Xmaxerrs", "5");

    public static void main(String[] arguments) throws IOException {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        StandardJavaFileManager standardFiles = compiler.getStandardFileManager(null, null, null);
        standardFiles.setLocation(StandardLocation.CLASS_PATH, List.of());
        Classes classes = new Classes(standardFiles);
        DiagnosticCollector<JavaFileObject> messages = new DiagnosticCollector<>();
        Source source = new Source(Files.readString(Path.of(arguments[0])));
        JavacTask task = (JavacTask) compiler.getTask(null, classes, messages, OPTIONS, null, List.of(source));

        List<String> mainClasses = new ArrayList<>();
        findMainClasses(task, task.analyze(), mainClasses);
        exitOnErrors(messages);
        task.generate();
        exitOnErrors(messages);
        if (mainClasses.isEmpty()) {
            System.err.println("error: no class has a method `static void main(String[] args)`");
            System.exit(1);
        }
        String mainClass = mainClasses.contains("Main") ? "Main" : mainClasses.get(0);
        writeJar(Path.of(arguments[1]), mainClass, classes.compiled);
    }

    private static void exitOnErrors(DiagnosticCollector<JavaFileObject> messages) {
        boolean hasErrors = false;
        for (Diagnostic<? extends JavaFileObject> message : messages.getDiagnostics()) {
            if (message.getKind() == Diagnostic.Kind.ERROR) {
                System.err.println(message);
                hasErrors = true;
            }
        }
        if (hasErrors) {
            System.exit(1);
        }
    }

    private static void findMainClasses(JavacTask task, Iterable<? extends Element> elements, List<String> found) {
        for (TypeElement type : ElementFilter.typesIn(elements)) {
            for (ExecutableElement method : ElementFilter.methodsIn(type.getEnclosedElements())) {
                if (isMain(method)) {
                    found.add(task.getElements().getBinaryName(type).toString());
                }
            }
            findMainClasses(task, type.getEnclosedElements(), found);
        }
    }

    private static boolean isMain(ExecutableElement method) {
        return method.getSimpleName().contentEquals("main")
                && method.getModifiers().contains(Modifier.STATIC)
                && method.getParameters().size() == 1
                && method.getParameters().get(0).asType().toString().matches("java.lang.String(\\[]|\\.{3})");
    }

    private static void writeJar(Path path, String mainClass, Map<String, ByteArrayOutputStream> classes)
            throws IOException {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes().put(Attributes.Name.MAIN_CLASS, mainClass);
        try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(path), manifest)) {
            for (Map.Entry<String, ByteArrayOutputStream> entry : classes.entrySet()) {
                jar.putNextEntry(new JarEntry(entry.getKey().replace('.', '/') + ".class"));
                entry.getValue().writeTo(jar);
            }
        }
    }

    private static class Source extends SimpleJavaFileObject {
        private final String code;

        Source(String code) {
            super(URI.create("string:///Main.java"), Kind.SOURCE);
            this.code = code;
        }

        @Override
        public String getName() {
            return "Main.java";
        }

        @Override
        public CharSequence getCharContent(boolean ignoreEncodingErrors) {
            return code;
        }

        @Override
        public boolean isNameCompatible(String simpleName, Kind kind) {
            return !simpleName.equals("module-info") && !simpleName.equals("package-info");
        }
    }

    /** Keeps the compiled classes in memory, by name. */
    private static class Classes extends ForwardingJavaFileManager<JavaFileManager> {
        final Map<String, ByteArrayOutputStream> compiled = new LinkedHashMap<>();

        Classes(JavaFileManager files) {
            super(files);
        }

        @Override
        public JavaFileObject getJavaFileForOutput(
                Location location, String name, JavaFileObject.Kind kind, FileObject sibling) {
            return new SimpleJavaFileObject(URI.create("memory:///compiled.class"), kind) {
                @Override
                public OutputStream openOutputStream() {
                    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
                    compiled.put(name, bytes);
                    return bytes;
                }
            };
        }
    }
}
