use super::*;

fn convert(html: &str) -> String {
    let markup = Markup {
        base: "https://site.example/",
        tex_delimiter: Some("$$$"),
    };
    markup.markdown(crate::statement::html::parse(html).unwrap().root_element())
}

#[test]
fn exponents_and_indices_survive_everywhere() {
    assert_eq!(
        convert("n &le; 10<sup>5</sup>, a<sub>i + 1</sub>"),
        "n ≤ 10^5, a_{i + 1}"
    );
    assert_eq!(
        convert("<code>2<sup>31</sup> - 10<sup>-5</sup></code>"),
        "`2^31 - 10^{-5}`"
    );
    assert_eq!(
        convert("<pre>10<sup>9</sup> + 7</pre>"),
        "```\n10^9 + 7\n```"
    );
    assert_eq!(convert("2<sup>3</sup>5"), "2^{3}5");
    assert_eq!(
        convert(r#"<span class="tex-span">10 <sup>18</sup><i>p</i><sub><i>i</i></sub></span>"#),
        "$10^{18}p_i$"
    );
}

#[test]
fn tex_is_left_as_written() {
    assert_eq!(
        convert(r"<var>a_i \times b_{j} &lt; \{1\}</var>"),
        r"$a_i \times b_{j} < \{1\}$"
    );
    assert_eq!(
        convert("<pre><var>N</var> <var>M</var>\n<var>\\vdots</var></pre>"),
        "```\nN M\n\\vdots\n```"
    );
    assert_eq!(
        convert("$$$a$$$$$$^*$$$ and $$$$$$b$$$$$$ for $5"),
        "$a$ $^*$ and $$b$$ for $5"
    );
}

#[test]
fn maths_that_a_browser_rendered_is_read_back_once() {
    assert_eq!(
        convert(r#"x <span class="MathJax">105</span><script type="math/tex">10^5</script>"#),
        "x $10^5$"
    );
    let katex = r#"<var><span class="katex"><math><mn>105</mn><annotation>10^5</annotation></math>105</span></var>"#;
    assert_eq!(convert(katex), "$10^5$");
}

#[test]
fn bait_and_zero_width_characters_are_removed() {
    for style in [
        "opacity: 0; position: absolute",
        "left:-9999px",
        "DISPLAY: none !important",
        "font-size:0px",
    ] {
        assert_eq!(
            convert(&format!("a\u{200b}b<span style='{style}'>bait</span>")),
            "ab",
            "{style}"
        );
    }
    for style in [
        "font-size: 0.85rem",
        "opacity: 0.5",
        "background-color: transparent",
        "margin-left: -2px",
    ] {
        assert_eq!(
            convert(&format!("<span style='{style}'>seen</span>")),
            "seen",
            "{style}"
        );
    }
}

#[test]
fn inline_marks_hug_their_words() {
    assert_eq!(
        convert("<b>a </b>b <strong>c</strong><b>d</b> <s>no</s>"),
        "**a** b **cd** ~~no~~"
    );
    assert_eq!(
        convert("<code>a`b</code> <code>\" \"</code> <code>x  y</code>"),
        "`` a`b `` `\" \"` `x  y`"
    );
}

#[test]
fn lists_nest() {
    let html = "<ol start=2><li>a<ul><li>b</li></ul></li><ul><li>c</li></ul><li>d</li></ol>";
    assert_eq!(convert(html), "2. a\n   - b\n   - c\n3. d");
}

#[test]
fn tables_keep_their_columns() {
    let html = "<table><tr><th rowspan=2>a<th colspan=2>b<tr><td>x|y<td>1<br>2</table>";
    assert_eq!(
        convert(html),
        "| a | b | b |\n| --- | --- | --- |\n| a | x\\|y | 1<br>2 |"
    );
}

#[test]
fn pictures_get_whole_addresses_even_inside_code() {
    assert_eq!(
        convert("<img src='/a b.png' alt='[x]'>"),
        "![x](https://site.example/a%20b.png)"
    );
    assert_eq!(
        convert("<pre>1<img src='//cdn.example/a.png'></pre>"),
        "```\n1\n```\n\n![](https://cdn.example/a.png)"
    );
}

proptest::proptest! {
    #![proptest_config(crate::checks::seeded(300))]

    #[test]
    fn words_and_exponents_survive_any_nesting_and_hidden_words_do_not(
        parts in proptest::collection::vec(("[a-z]{3,8}", 2u32..10, proptest::collection::vec(0usize..9, 0..4)), 1..6)
    ) {
        let tags = ["p", "b", "i", "code", "pre", "li", "div", "blockquote", "span"];
        let wrapped = |(word, exponent, wrappers): &(String, u32, Vec<usize>)| {
            let inner = format!("{word}\u{200b}x 10<sup>{exponent}</sup> <span style='display:none'>BAIT</span>");
            wrappers.iter().fold(inner, |inner, tag| format!("<{0}>{inner}</{0}>", tags[*tag]))
        };
        let markdown = convert(&parts.iter().map(wrapped).collect::<String>());
        let mut rest = markdown.as_str();
        for piece in parts.iter().flat_map(|(word, exponent, _)| [format!("{word}x"), format!("10^{exponent}")]) {
            rest = rest.split_once(&piece).unwrap_or_else(|| panic!("no {piece} in {markdown}")).1;
        }
        proptest::prop_assert!(!markdown.contains("BAIT"));
    }

    #[test]
    fn broken_markup_never_panics_or_leaks_invisible_characters(
        html in "(</?(p|b|sup|sub|var|pre|code|table|tr|td|ul|li|img|br)>|\\$\\$\\$|&[a-z]{2};|[a-c1 \n`*é\u{200b}]){0,40}"
    ) {
        let has_invisible = convert(&html).contains('\u{200b}');
        proptest::prop_assert!(!has_invisible);
    }
}
