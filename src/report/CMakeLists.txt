mavloom_layer(report USES base wire dialect log export analysis PRIVATE fmt::fmt)
mavloom_embed_page(mavloom_report flight)
